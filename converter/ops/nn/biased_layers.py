"""Layers that add their own bias, as Paddle's CUDA build saves them."""

from collections.abc import Sequence
from functools import partial

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._windows import Layout, Padding
from paddleops.converter.ops.linalg.matmul import matmul
from paddleops.converter.ops.nn.convolution import convolution
from paddleops.converter.toolkit import Value


@lowers("linear_v2", keeps_lod="input", near_zero="sums")
def linear(input: Value, weight: Value, bias: Value, *, transpose_weight: bool = False) -> Value:
    require(weight.rank == 2, f"the weight must have rank 2, not {weight.rank}")
    require(bias.rank <= 1, f"the bias must be a vector, not of rank {bias.rank}")
    return matmul(input, weight, transpose_y=transpose_weight) + bias


def _with_bias(
    rank: int,
    x: Value,
    filter: Value,
    bias: Value | None = None,
    *,
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    padding_algorithm: Padding = "EXPLICIT",
    dilations: Sequence[int] | None = None,
    groups: int = 1,
    data_format: Layout = "NCHW",
) -> Value:
    return convolution(
        rank,
        x,
        filter,
        bias=bias,
        strides=strides,
        paddings=paddings,
        padding_algorithm=padding_algorithm,
        dilations=dilations,
        groups=groups,
        data_format=data_format,
    )


lowers("depthwise_conv2d_bias", keeps_lod="x")(partial(_with_bias, 4))
lowers("depthwise_conv3d_bias", keeps_lod="x")(partial(_with_bias, 5))
