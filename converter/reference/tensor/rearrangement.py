"""Moving elements between the channels, space and time."""

import math
from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import (
    add_patches,
    from_channels_first,
    patches,
    to_channels_first,
)


@computes("pixel_shuffle")
def pixel_shuffle(x: Array, *, upscale_factor: int = 1, data_format: str = "NCHW") -> Array:
    x, area = to_channels_first(x, data_format), upscale_factor**2
    require(x.shape[1] % area == 0, f"the channels cannot be divided by {area}")
    return from_channels_first(_interleaved([x[:, i::area] for i in range(area)]), data_format)


@computes("pixel_unshuffle")
def pixel_unshuffle(x: Array, *, downscale_factor: int = 1, data_format: str = "NCHW") -> Array:
    x, step = to_channels_first(x, data_format), downscale_factor
    y = np.stack([x[..., i::step, j::step] for i, j in np.ndindex(step, step)], axis=2)
    return from_channels_first(y.reshape(len(x), x.shape[1] * step**2, *y.shape[3:]), data_format)


@computes("space_to_depth", keeps_lod="x")
def space_to_depth(x: Array, *, blocksize: int = 2) -> Array:
    batch, channels, height, width = x.shape
    y = _interleaved(np.split(x, blocksize**2, axis=1))
    return y.reshape(batch, channels * blocksize**2, height // blocksize, width // blocksize)


@computes("channel_shuffle")
def channel_shuffle(x: Array, *, groups: int, data_format: str = "NCHW") -> Array:
    x = to_channels_first(x, data_format)
    order = np.arange(x.shape[1]).reshape(groups, -1).ravel("F")
    return from_channels_first(x[:, order], data_format)


@computes("shuffle_channel")
def shuffle_channel(x: Array, *, group: int = 1) -> Array:
    return channel_shuffle(x, groups=group)


@computes("temporal_shift", keeps_lod="x")
def temporal_shift(
    x: Array, *, seg_num: int, shift_ratio: float = 0.25, data_format: str = "NCHW"
) -> Array:
    require(len(x) % seg_num == 0, f"its {len(x)} frames are not whole clips of {seg_num}")
    y = to_channels_first(x, data_format).copy()
    first, second = (int(np.float32(shift_ratio) * np.float32(y.shape[1] * n)) for n in (1, 2))
    y[:, :first] = np.roll(y[:, :first], 1, axis=0)
    y[::seg_num, :first] = 0
    y[:, first:second] = np.roll(y[:, first:second], -1, axis=0)
    y[seg_num - 1 :: seg_num, first:second] = 0
    return from_channels_first(y, data_format)


@computes("unfold")
def unfold(
    x: Array,
    *,
    kernel_sizes: Sequence[int],
    strides: Sequence[int] = (1, 1),
    paddings: Sequence[int] = (0, 0, 0, 0),
    dilations: Sequence[int] = (1, 1),
) -> Array:
    padded = np.pad(x, [(0, 0), (0, 0), *_pairs(paddings)])
    y = patches(padded, kernel_sizes, strides, dilations).transpose(0, 1, 4, 5, 2, 3)
    return y.reshape(len(x), math.prod(y.shape[1:4]), math.prod(y.shape[4:]))


@computes("fold", takes_complex=True)
def fold(
    x: Array,
    *,
    output_sizes: Sequence[int],
    kernel_sizes: Sequence[int],
    strides: Sequence[int] = (1, 1),
    paddings: Sequence[int] = (0, 0, 0, 0),
    dilations: Sequence[int] = (1, 1),
) -> Array:
    pads = _pairs(paddings)
    spans = (np.array(kernel_sizes) - 1) * dilations + 1
    counts = (np.sum(pads, axis=1) + output_sizes - spans) // strides + 1
    taps = x.reshape(len(x), x.shape[1] // math.prod(kernel_sizes), *kernel_sizes, *counts)
    return add_patches(taps, output_sizes, strides, dilations, pads)


def _pairs(paddings: Sequence[int]) -> list[tuple[int, int]]:
    top, left, bottom, right = paddings
    return [(top, bottom), (left, right)]


def _interleaved(images: Sequence[Array]) -> Array:
    """One image, in each square block of which these supply a pixel each, row by row."""
    step = math.isqrt(len(images))
    batch, channels, height, width = images[0].shape
    y = np.empty((batch, channels, height * step, width * step), images[0].dtype)
    for (i, j), image in zip(np.ndindex(step, step), images, strict=True):
        y[..., i::step, j::step] = image
    return y
