"""Convolutions, and maxout."""

from paddleops.converter.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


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
