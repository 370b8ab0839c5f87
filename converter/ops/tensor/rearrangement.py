"""Moving elements between the channels, space and time."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.graph.emit import as_dim
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops._windows import (
    Window,
    channels_first,
    columns_of,
    in_layout,
    pad_axes,
    require_windows,
    windows,
)
from paddleops.converter.ops.nn.transposed_convolution import spread
from paddleops.converter.toolkit import (
    Dim,
    Value,
    cast,
    constant,
    fail_if,
    op,
    product,
    require_equal,
    reshape,
    slice_axis,
    transpose,
)

ImageLayout = Literal["NCHW", "NHWC"]


@lowers("pixel_shuffle")
def pixel_shuffle(x: Value, *, upscale_factor: int = 1, data_format: ImageLayout = "NCHW") -> Value:
    x, factor = channels_first(_image(x), data_format), upscale_factor
    require(factor >= 1, f"upscale_factor must be at least 1, not {factor}")
    batch, channels, height, width = x.shape
    shape = [batch, _share(channels, factor**2, "the channels"), height * factor, width * factor]
    return in_layout(op.DepthToSpace(x, blocksize=factor, mode="CRD", shape=shape), data_format)


@lowers("pixel_unshuffle")
def pixel_unshuffle(
    x: Value, *, downscale_factor: int = 1, data_format: ImageLayout = "NCHW"
) -> Value:
    x, factor = channels_first(_image(x), data_format), downscale_factor
    batch, channels, height, width = x.shape
    rows, columns = _share(height, factor, "the height"), _share(width, factor, "the width")
    blocks = reshape(x, [batch, channels, rows, factor, columns, factor])
    y = reshape(transpose(blocks, [0, 1, 3, 5, 2, 4]), [batch, channels * factor**2, rows, columns])
    return in_layout(y, data_format)


@lowers("space_to_depth", keeps_lod="x")
def space_to_depth(x: Value, *, blocksize: int = 2) -> Value:
    """Darknet's reorg: it moves depth to space, and reads the result in the opposite shape."""
    batch, channels, height, width = _image(x).shape
    require(blocksize > 1, f"blocksize must be above 1, not {blocksize}")
    depth = _share(channels, blocksize**2, "the channels")
    rows, columns = _share(height, blocksize, "the height"), _share(width, blocksize, "the width")
    blocks = reshape(x, [batch, blocksize, blocksize, depth, height, width])
    moved = transpose(blocks, [0, 3, 4, 1, 5, 2])
    return reshape(moved, [batch, channels * blocksize**2, rows, columns])


@lowers("channel_shuffle")
def channel_shuffle(x: Value, *, groups: int, data_format: ImageLayout = "NCHW") -> Value:
    axis = 1 if data_format == "NCHW" else 3
    members = _share(_image(x).shape[axis], groups, "the channels")
    grouped = reshape(x, [*x.shape[:axis], groups, members, *x.shape[axis + 1 :]])
    return reshape(transpose(grouped, [*range(axis), axis + 1, axis, *range(axis + 2, 5)]), x.shape)


@lowers("shuffle_channel")
def shuffle_channel(x: Value, *, group: int = 1) -> Value:
    return channel_shuffle(x, groups=group)


@lowers("temporal_shift", keeps_lod="x")
def temporal_shift(
    x: Value, *, seg_num: int, shift_ratio: float = 0.25, data_format: ImageLayout = "NCHW"
) -> Value:
    require(0 < shift_ratio < 0.5, f"shift_ratio must be between 0 and 0.5, not {shift_ratio}")
    clips = reshape(x, [_share(_image(x).shape[0], seg_num, "the batch"), seg_num, *x.shape[1:]])
    axis = 2 if data_format == "NCHW" else 4
    channels = clips.shape[axis]
    first, second = (
        as_dim(cast(cast(channels * count, FLOAT32) * shift_ratio, INT64)) for count in (1, 2)
    )
    delayed = pad_axes(slice_axis(clips, 0, first, axis), {1: (1, 0)})
    advanced = pad_axes(slice_axis(clips, first, second, axis), {1: (0, 1)})
    parts = [
        slice_axis(delayed, 0, seg_num, 1),
        slice_axis(advanced, 1, seg_num + 1, 1),
        slice_axis(clips, second, channels, axis),
    ]
    return reshape(op.Concat(*parts, axis=axis), x.shape)


@lowers("unfold")
def unfold(
    x: Value,
    *,
    kernel_sizes: Sequence[int],
    strides: Sequence[int] = (1, 1),
    paddings: Sequence[int] = (0, 0, 0, 0),
    dilations: Sequence[int] = (1, 1),
) -> Value:
    axes = _axes(_image(x).shape[2:], kernel_sizes, strides, paddings, dilations)
    columns = columns_of(x, axes)
    for axis in axes:
        columns = fail_if(columns, axis.slack < 0, "the kernel is larger than the padded image")
    return columns


@lowers("fold", on_complex=overloads.linear)
def fold(
    x: Value,
    *,
    output_sizes: Sequence[int],
    kernel_sizes: Sequence[int],
    strides: Sequence[int] = (1, 1),
    paddings: Sequence[int] = (0, 0, 0, 0),
    dilations: Sequence[int] = (1, 1),
) -> Value:
    """A transposed convolution with one filter for each tap, since Col2Im runs on few devices."""
    require(x.rank == 3, f"X must have rank 3, not {x.rank}")
    require(len(output_sizes) == 2, "output_sizes must have 2 entries")
    axes = _axes(output_sizes, kernel_sizes, strides, paddings, dilations)
    counts, taps = [axis.count for axis in axes], kernel_sizes[0] * kernel_sizes[1]
    x = require_equal(x, x.shape[2], product(counts), "X must have one column for each window")
    batch, channels = x.shape[0], _share(x.shape[1], taps, "X's second axis")
    planes = reshape(x, [batch * channels, taps, *counts])
    require_small_table(taps, taps)
    filters = constant(np.eye(taps).reshape(taps, 1, *kernel_sizes), x.dtype)
    unreached = [axis.slack % axis.stride for axis in axes]
    y = spread(planes, filters, 1, axes, unreached, output_sizes)
    return reshape(y, [batch, channels, *output_sizes])


def _axes(
    sizes: Sequence[Dim],
    kernel: Sequence[int],
    strides: Sequence[int],
    paddings: Sequence[int],
    dilations: Sequence[int],
) -> list[Window]:
    require(len(kernel) == 2 and min(kernel) >= 1, "kernel_sizes must be 2 positive numbers")
    require(len(paddings) == 4, f"paddings must have 4 entries, not {len(paddings)}")
    top, left, bottom, right = paddings
    axes = windows(sizes, kernel, strides, [top, bottom, left, right], dilations, "EXPLICIT")
    require_windows(axes)
    return axes


def _image(x: Value) -> Value:
    require(x.rank == 4, f"X must have rank 4, not {x.rank}")
    return x


def _share(size: Dim, parts: int, what: str) -> Dim:
    """size / parts. Where the size is unknown, a remainder fails in the reshape that follows."""
    fits = parts >= 1 and (isinstance(size, Value) or size % parts == 0)
    require(fits, f"{what} cannot be divided by {parts}")
    return size // parts
