"""Deformable convolution."""

from paddleops.converter.fluid.spelling import spell

spell(
    "deformable_conv deformable_conv_v1", "deformable_conv", outputs="Output", rename={"Input": "x"}
)
