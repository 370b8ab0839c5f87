"""Layers that add their own bias."""

from paddleops.converter.fluid.spelling import spell

spell("linear_v2", outputs="out")
spell("depthwise_conv2d_bias depthwise_conv3d_bias", outputs="out", rename={"input": "x"})
