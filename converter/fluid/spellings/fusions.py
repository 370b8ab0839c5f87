"""The fusions that Paddle's inference passes write for a CPU, as the plain ops they stand for."""

from typing import Any

from paddleops.converter.base.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell
from paddleops.converter.fluid.spellings.sequence import CONTEXT_NAMES
from paddleops.converter.program.ir import Var

# The rows and columns that `padding_weights` adds to a weight, to keep it off cache boundaries.
_PADDING = 4


def _dense(draft: Draft, x: Any, weight: Any, bias: Any = None, columns_from: int = 1) -> Var:
    product = draft.before("mul", x=x, y=weight, x_num_col_dims=columns_from)
    return product if bias is None else draft.before("add", x=product, y=bias)


def _fc(draft: Draft) -> None:
    take = draft.kwargs.pop
    weight, activation = take("w", None), take("activation_type", "")
    require(activation in ("", "relu"), f"activation_type = {activation!r} is not supported")
    if take("padding_weights", False):
        weight = draft.before("slice", x=weight, axes=[0, 1], starts=[0, 0], ends=[-_PADDING] * 2)
    x, bias = take("input", None), take("bias", None)
    draft.kwargs["x"] = _dense(draft, x, weight, bias, take("in_num_col_dims", 1))
    draft.type = activation or "assign"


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


def _pool_and_concat(draft: Draft) -> None:
    pooltype = draft.kwargs.pop("pooltype", "SUM")
    pooled = [
        draft.before("sequence_pool", x=x, pooltype=pooltype) for x in draft.kwargs.pop("x", [])
    ]
    draft.kwargs["x"] = draft.before("concat", x=pooled, axis=1)


_FLOAT_ONLY = {"Scale_data": 1, "Shift_data": 0}

spell("fc", only={"support_int8": False}, rewrite=_fc, is_fused=True)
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
