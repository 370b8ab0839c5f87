"""Convolutions, and maxout."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import (
    from_channels_first,
    geometry,
    patches,
    to_channels_first,
)


def convolution(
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
    require(x.ndim == filter.ndim == spatial + 2, f"Input and Filter must have rank {spatial + 2}")
    require(is_float(x.dtype) and x.dtype == filter.dtype, "both must have one float dtype")
    x = to_channels_first(x, data_format)
    filters, depth, *kernel = filter.shape
    require(x.shape[1] == depth * groups and filters % groups == 0, "channels do not fit groups")
    strides, dilations, pads = geometry(
        x.shape[2:], kernel, strides, paddings, dilations, padding_algorithm
    )
    windows = patches(np.pad(x, [(0, 0), (0, 0), *pads]), kernel, strides, dilations)

    positions, taps = windows.shape[2 : 2 + spatial], depth * math.prod(kernel)
    taps_first = np.moveaxis(windows, range(-spatial, 0), range(2, 2 + spatial))
    columns = taps_first.reshape(len(x), groups, taps, math.prod(positions))
    y = (filter.reshape(groups, filters // groups, taps) @ columns).astype(x.dtype, copy=False)
    return from_channels_first(biased(y.reshape(len(x), filters, *positions), bias), data_format)


computes("conv2d", "depthwise_conv2d", keeps_lod="x")(partial(convolution, 2))
computes("conv3d", keeps_lod="x")(partial(convolution, 3))
# As Paddle's CUDA build saves them.
computes("depthwise_conv2d_bias", keeps_lod="x")(partial(convolution, 2))
computes("depthwise_conv3d_bias", keeps_lod="x")(partial(convolution, 3))


def biased(y: Array, bias: Array | None) -> Array:
    return y if bias is None else y + bias.reshape(-1, *[1] * (y.ndim - 2))


@computes("maxout")
def maxout(x: Array, *, groups: int, axis: Literal[1, -1, 3] = 1) -> Array:
    return np.maximum.reduce(_members(x, groups, axis))


@computes("maxout_grad")
def maxout_grad(
    x: Array, out: Array, out_grad: Array, *, groups: int, axis: Literal[1, -1, 3] = 1
) -> Array:
    x_grad = np.zeros_like(x)
    is_given = np.zeros(out.shape, bool)
    for member, grad in zip(_members(x, groups, axis), _members(x_grad, groups, axis), strict=True):
        require(member.shape == out.shape == out_grad.shape, "Out and Out@GRAD do not fit X")
        takes = (member == out) & ~is_given
        grad[takes] = out_grad[takes]
        is_given |= takes
    return x_grad


def _members(x: Array, groups: int, axis: int) -> list[Array]:
    """Views of the first member of every group, the second, and so on."""
    require(x.ndim == 4 and is_float(x.dtype), "X must have rank 4 and a float dtype")
    require(groups >= 1 and x.shape[axis] % groups == 0, "groups must divide the channels")
    return [x[:, i::groups] if axis == 1 else x[..., i::groups] for i in range(groups)]
