"""The layers of neural networks."""

from paddleops.converter.base.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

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

spell("conv_shift fsp")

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
spell("fractional_max_pool2d fractional_max_pool3d", outputs="out mask")
spell("spp")
