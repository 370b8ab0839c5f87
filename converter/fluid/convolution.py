"""Convolutions, and maxout."""

from paddleops.converter.fluid.spelling import spell

spell("conv2d conv3d depthwise_conv2d", outputs="Output", rename={"Input": "x"})
spell("maxout")
spell("maxout_grad", outputs="X@GRAD")
