"""The layers of neural networks, and their losses."""

from typing import Any

from paddleops.converter.base.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell
from paddleops.converter.fluid.spellings.sequence import CONTEXT_NAMES
from paddleops.converter.program.ir import Var

spell("flash_attn", outputs="out", training_outputs="softmax softmax_lse seed_offset")
spell("flash_attn_v3", outputs="out", training_outputs="softmax_lse")
spell("memory_efficient_attention", outputs="output", training_outputs="logsumexp seed_and_offset")
spell("variable_length_memory_efficient_attention", outputs="out")
spell("fused_softmax_mask_upper_triangle")

spell("linear_v2", outputs="out")
spell("depthwise_conv2d_bias depthwise_conv3d_bias", outputs="out", rename={"input": "x"})


def bias_of_onednn(draft: Draft) -> None:
    """Only oneDNN's kernels add a Bias input, and since 2.5 only the transposed ones."""
    has_kernel = draft.earlier.get("takes_bias") or draft.type.endswith("transpose")
    require(
        not draft.kwargs.get("bias") or (has_kernel and draft.kwargs.get("use_mkldnn")),
        "Paddle would ignore its input 'Bias'. Remove it, or add it with elementwise_add",
    )


spell(
    "conv2d conv3d depthwise_conv2d",
    outputs="Output",
    rename={"Input": "x"},
    inert="ResidualData",  # unless fuse_residual_connection is set, which is refused
    rewrite=bias_of_onednn,
)
spell("maxout")
spell("maxout_grad", outputs="X@GRAD")

spell(
    "conv2d_transpose conv3d_transpose depthwise_conv2d_transpose",
    outputs="Output",
    rename={"Input": "x"},
    rewrite=bias_of_onednn,
)
spell(
    "conv2d_grad depthwise_conv2d_grad",
    "conv2d_grad",
    outputs="Input@GRAD Filter@GRAD",
    rename={"Input": "x", "Output@GRAD": "out_grad"},
    inert="Bias ResidualData",
)

spell(
    "deformable_conv deformable_conv_v1", "deformable_conv", outputs="Output", rename={"Input": "x"}
)

# How the table was stored and updated in training.
_TRAINING = """is_sparse is_distributed grad_inplace remote_prefetch trainer_id height_sections
    epmap table_names entry entry_config table_class slot"""
_SLOTS = {"Ids": "x", "W": "weight"}

spell("lookup_table", rename=_SLOTS, inert=_TRAINING)
spell("lookup_table_v2", "embedding", rename=_SLOTS, inert=_TRAINING)
spell("fused_embedding_seq_pool", rename=_SLOTS, inert=_TRAINING)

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

spell("grid_sampler", "grid_sample", outputs="Output")
spell("affine_grid", outputs="Output")

_RENAME = {"Scale": "scale_tensor", "SizeTensor": "size_tensor"}


def _first_version(draft: Draft) -> None:
    draft.kwargs["scale_sets_step"] = not draft.earlier.get("scale_sets_size_only")
    scale = draft.kwargs.get("scale")
    if isinstance(scale, int | float) and scale <= 0:
        del draft.kwargs["scale"]


for _method in ("nearest", "linear", "bilinear", "trilinear", "bicubic"):
    spell(f"{_method}_interp", rename=_RENAME, rewrite=_first_version)
    spell(f"{_method}_interp_v2", f"{_method}_interp", rename=_RENAME)
spell("interp_antialias", outputs="output")

spell("bce_loss sigmoid_cross_entropy_with_logits")
spell("huber_loss", outputs="Out Residual", rename={"Y": "label"})
spell("kldiv_loss", outputs="Loss", rename={"Target": "label"})
spell("nll_loss", outputs="Out Total_weight")
spell("label_smooth")
spell("softmax_with_cross_entropy", "cross_entropy_with_softmax", outputs="Softmax Loss")
spell("cross_entropy", outputs="Y")
spell("cross_entropy2", "cross_entropy", outputs="Y", training_outputs="XShape MatchX")

spell(
    "batch_norm sync_batch_norm",
    outputs="Y",
    training_outputs="MeanOut VarianceOut SavedMean SavedVariance ReserveSpace",
    inert="MomentumTensor",
)
spell("layer_norm group_norm", outputs="Y", training_outputs="Mean Variance")
spell("instance_norm", outputs="Y", training_outputs="SavedMean SavedVariance")
spell("data_norm", outputs="Y Means Scales", inert="summary_decay_rate sync_stats")
spell("affine_channel", rename={"data_layout": "data_layout"})
spell("lrn", training_outputs="MidOut")
spell("spectral_norm")

_KERNEL = {"ksize": "kernel_size"}

spell("pool2d pool3d", rename=_KERNEL)
spell("max_pool2d_with_index max_pool3d_with_index", outputs="Out Mask", rename=_KERNEL)
spell("unpool", rename={"paddings": "padding"}, only={"unpooling_type": "max"})
spell("unpool3d", only={"unpooling_type": "max"})
spell("lp_pool2d", outputs="out")
