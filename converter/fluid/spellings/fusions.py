"""The fusions that Paddle's inference passes write for a CPU, most of them as plain ops."""

from functools import partial
from typing import Any

from paddleops.converter.base.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell
from paddleops.converter.fluid.spellings.sequence import CONTEXT_NAMES
from paddleops.converter.program.ir import Var


def _dense(draft: Draft, x: Any, weight: Any, bias: Any = None) -> Var:
    return draft.before("fc", input=x, w=weight, bias=bias)


def _repeated_fc_relu(draft: Draft) -> None:
    x, weights, biases = (draft.kwargs.pop(name, []) for name in ("x", "w", "bias"))
    require(weights and len(weights) == len(biases), "it needs one Bias for each W")
    for weight, bias in zip(weights, biases, strict=True):
        x = draft.before("relu", x=_dense(draft, x, weight, bias))
    draft.kwargs["x"] = x


def _projected_input(draft: Draft) -> None:
    """The fc's bias is already part of the layer's."""
    x, weight = draft.kwargs.pop("x", None), draft.kwargs.pop("weight_x", None)
    draft.kwargs["input"] = _dense(draft, x, weight)


def _sequence_conv_relu(draft: Draft) -> None:
    bias = draft.kwargs.pop("bias", None)
    convolved = draft.before("sequence_conv", **draft.kwargs)
    draft.kwargs = {"x": draft.before("add", x=convolved, y=bias)}


def _pool_and_concat(draft: Draft, with_cvm: bool = False) -> None:
    pooltype = draft.kwargs.pop("pooltype", "SUM")
    pooled = [
        draft.before("sequence_pool", x=x, pooltype=pooltype) for x in draft.kwargs.pop("x", [])
    ]
    if with_cvm:
        pooled = [draft.before("cvm", x=x) for x in pooled]
    draft.kwargs["x"] = draft.before("concat", x=pooled, axis=1)


def _expand_concat_fc(draft: Draft) -> None:
    """The first X has the sequences, and each other has one row for each of them."""
    take = draft.kwargs.pop
    given, activation = take("x", []), take("fc_activation", "") or "identity"
    require(len(given) > 1, "X must hold at least two tensors")
    known = ("identity", "relu", "sigmoid", "tanh")
    require(activation in known, f"fc_activation = {activation!r} is not supported")
    expanded = [draft.before("sequence_expand_as", x=x, y=given[0]) for x in given[1:]]
    joined = draft.before("concat", x=[given[0], *expanded], axis=1)
    draft.kwargs["x"] = _dense(draft, joined, take("weight", None), take("bias", None))
    draft.type = "assign" if activation == "identity" else activation


def _squared_mat_sub(draft: Draft) -> None:
    """scalar * ((x @ y) ** 2 - x ** 2 @ y ** 2), the cross term of a factorisation machine."""
    x, y = draft.kwargs.pop("x", None), draft.kwargs.pop("y", None)
    squared = draft.before("square", x=draft.before("matmul", x=x, y=y))
    squares = draft.before("matmul", x=draft.before("square", x=x), y=draft.before("square", x=y))
    draft.kwargs["x"] = draft.before("subtract", x=squared, y=squares)


def _activated_batch_norm(draft: Draft) -> None:
    """Outside these ranges of alpha, Paddle's releases disagree."""
    activation, alpha = draft.kwargs.pop("activation", ""), draft.kwargs.pop("alpha", 0.1)
    require(isinstance(alpha, int | float), f"alpha must be a number, not {alpha!r}")
    if activation == "leaky_relu" and alpha <= 1:
        draft.after("leaky_relu", negative_slope=alpha)
    elif activation == "elu" and alpha >= 0:
        draft.after("elu", alpha=alpha)
    else:
        is_plain = activation in ("", "identity")
        require(is_plain, f"activation = {activation!r} with alpha = {alpha} is not supported")


_FLOAT_ONLY = {"Scale_data": 1, "Shift_data": 0}

spell("fc", only={"support_int8": False}, is_fused=True)
spell("fusion_repeated_fc_relu", "assign", is_fused=True, rewrite=_repeated_fc_relu)
spell(
    "fusion_gru",
    "gru",
    outputs="Hidden",
    is_fused=True,
    rename={"WeightH": "weight"},
    inert="use_seq",
    # Paddle's kernels disagree on the other value: the plain one ignores it, and oneDNN's does not.
    only={"origin_mode": False, **_FLOAT_ONLY},
    rewrite=_projected_input,
)
spell(
    "fusion_lstm",
    "lstm",
    outputs="Hidden Cell",
    is_fused=True,
    rename={"WeightH": "weight"},
    inert="use_seq",
    only=_FLOAT_ONLY,
    rewrite=_projected_input,
)
spell(
    "fusion_seqconv_eltadd_relu",
    "relu",
    is_fused=True,
    rename=CONTEXT_NAMES,
    rewrite=_sequence_conv_relu,
)
spell(
    "fusion_seqpool_concat",
    "rows_as_sequences",
    only={"axis": 1},
    rewrite=_pool_and_concat,
    is_fused=True,
)
spell(
    "fusion_seqpool_cvm_concat",
    "rows_as_sequences",
    inert="CVM",
    only={"axis": 1, "use_cvm": True},
    rewrite=partial(_pool_and_concat, with_cvm=True),
    is_fused=True,
)
spell(
    "fusion_seqexpand_concat_fc",
    "assign",
    is_fused=True,
    rename={"FCWeight": "weight", "FCBias": "bias"},
    rewrite=_expand_concat_fc,
)
spell(
    "fusion_squared_mat_sub",
    "scale",
    is_fused=True,
    rename={"scalar": "scale"},
    rewrite=_squared_mat_sub,
)
spell("fused_elemwise_activation fused_elemwise_add_activation", outputs="Out IntermediateOut")
spell(
    "inplace_abn",
    "batch_norm",
    outputs="Y",
    is_fused=True,
    inert="MomentumTensor use_sync_bn",
    rewrite=_activated_batch_norm,
)
