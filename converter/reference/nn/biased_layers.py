"""Layers that add their own bias, as Paddle's CUDA build saves them."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.reference import computes
from paddleops.converter.reference.nn.convolution import convolution
from paddleops.converter.reference.reduction.reductions import to_accumulator


@computes("linear_v2", keeps_lod="input")
def linear(input: Array, weight: Array, bias: Array, *, transpose_weight: bool = False) -> Array:
    columns = weight.T if transpose_weight else weight
    return (np.tensordot(to_accumulator(input), columns, 1) + bias).astype(input.dtype)


def _with_bias(
    spatial: int,
    x: Array,
    filter: Array,
    bias: Array | None = None,
    *,
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    padding_algorithm: Literal["EXPLICIT", "SAME", "VALID"] = "EXPLICIT",
    dilations: Sequence[int] | None = None,
    groups: int = 1,
    data_format: Literal["NCHW", "NHWC", "NCDHW", "NDHWC"] = "NCHW",
) -> Array:
    return convolution(
        spatial,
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


computes("depthwise_conv2d_bias", keeps_lod="x")(partial(_with_bias, 2))
computes("depthwise_conv3d_bias", keeps_lod="x")(partial(_with_bias, 3))
