"""Transposed convolutions, and the gradients of a convolution."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import (
    add_patches,
    from_channels_first,
    geometry,
    patches,
    to_channels_first,
)
from paddleops.converter.reference.nn.convolution import biased


@computes("conv2d_transpose", "depthwise_conv2d_transpose", "conv3d_transpose")
def transposed_convolution(
    x: Array,
    filter: Array,
    output_size: Sequence[int] = (),
    *,
    bias: Array | None = None,
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    output_padding: Sequence[int] = (),
    padding_algorithm: Literal["EXPLICIT", "SAME", "VALID"] = "EXPLICIT",
    dilations: Sequence[int] | None = None,
    groups: int = 1,
    data_format: str = "NCHW",
) -> Array:
    x = to_channels_first(x, data_format)
    sizes, kernel = x.shape[2:], filter.shape[2:]
    strides, dilations, pads = geometry(
        sizes, kernel, strides, paddings, dilations, padding_algorithm
    )
    least = (
        (np.array(sizes) - 1) * strides + (np.array(kernel) - 1) * dilations + 1 - np.sum(pads, 1)
    )
    output_size = output_size or (least + (output_padding or 0)).tolist()
    require(
        np.all((least <= output_size) & (output_size < least + strides)),
        "the output size does not fit",
    )
    y = add_patches(_spread(x, filter, groups), output_size, strides, dilations, pads)
    return from_channels_first(biased(y, bias), data_format)


@computes("conv2d_grad", keeps_lod="x")
def conv2d_grad(
    x: Array,
    filter: Array,
    out_grad: Array,
    *,
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    padding_algorithm: Literal["EXPLICIT", "SAME", "VALID"] = "EXPLICIT",
    dilations: Sequence[int] | None = None,
    groups: int = 1,
    data_format: str = "NCHW",
) -> tuple[Array, Array]:
    x, out_grad = to_channels_first(x, data_format), to_channels_first(out_grad, data_format)
    sizes, kernel = x.shape[2:], filter.shape[2:]
    strides, dilations, pads = geometry(
        sizes, kernel, strides, paddings, dilations, padding_algorithm
    )
    windows = patches(np.pad(x, [(0, 0), (0, 0), *pads]), kernel, strides, dilations)
    pairs = zip(np.split(out_grad, groups, 1), np.split(windows, groups, 1), strict=True)
    filter_grad = [np.tensordot(grad, taps, ((0, 2, 3), (0, 2, 3))) for grad, taps in pairs]
    x_grad = add_patches(_spread(out_grad, filter, groups), sizes, strides, dilations, pads)
    return from_channels_first(x_grad, data_format), np.concatenate(filter_grad)


def _spread(x: Array, filter: Array, groups: int) -> Array:
    """[N, C, *kernel, *positions]: what each position adds to each tap of its window."""
    batch, channels, *positions = x.shape
    require(len(filter) == channels and channels % groups == 0, "channels do not fit groups")
    weights = filter.reshape(groups, channels // groups, -1).transpose(0, 2, 1)
    y = weights @ x.reshape(batch, groups, channels // groups, math.prod(positions))
    shape = (batch, groups * filter.shape[1], *filter.shape[2:], *positions)
    return y.astype(x.dtype, copy=False).reshape(shape)
