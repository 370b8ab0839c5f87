"""Transposed convolutions, and the gradients of a convolution."""

from paddleops.converter.fluid.convolution import bias_of_onednn
from paddleops.converter.fluid.spelling import spell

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
