"""Deformable convolution."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.ops import lowers
from paddleops.converter.ops._windows import Window, windows
from paddleops.converter.ops.nn.grids import grid_sample
from paddleops.converter.toolkit import (
    Value,
    arange,
    cast,
    op,
    require_equal,
    reshape,
    slice_axis,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape


@lowers("deformable_conv")
def deformable_conv(
    x: Value,
    offset: Value,
    filter: Value,
    mask: Value | None = None,
    *,
    strides: Sequence[int] = (1, 1),
    paddings: Sequence[int] = (0, 0),
    dilations: Sequence[int] = (1, 1),
    deformable_groups: int = 1,
    groups: int = 1,
    im2col_step: int = 64,  # only how many images Paddle takes at a time
) -> Value:
    require(x.rank == offset.rank == filter.rank == 4, "Input, Offset and Filter must have rank 4")
    require(min(groups, deformable_groups) >= 1, "groups and deformable_groups must be at least 1")
    batch, channels, *sizes = x.shape
    filters, depth = filter.shape[:2]
    kernel = [size for size in filter.shape[2:] if isinstance(size, int)]
    require(len(kernel) == 2, "Filter's height and width must be known at conversion")
    x = require_equal(x, channels, depth * groups, "Input's channels must fit Filter and groups")
    channels, taps = depth * groups, kernel[0] * kernel[1]
    x = require_equal(x, filters % groups, 0, "groups must divide the output's channels")
    x = require_equal(
        x, channels % deformable_groups, 0, "deformable_groups must divide Input's channels"
    )
    axes = windows(sizes, kernel, strides, paddings, dilations, "EXPLICIT")
    message = "Offset must have two channels a tap and deformable group, and the output's size"
    wanted = [2 * taps * deformable_groups, *(axis.count for axis in axes)]
    for size, expected in zip(offset.shape[1:], wanted, strict=True):
        offset = require_equal(offset, size, expected, message)

    offset = require_equal(
        offset, offset.shape[0], batch, "Offset must have as many images as Input"
    )
    height, width = offset.shape[2:]
    fields = batch * deformable_groups
    offset = reshape(offset, [fields, taps, 2, height, width])
    require_small_table(taps)
    tap_rows, tap_columns = np.indices(kernel).reshape(2, taps, 1, 1, 1)
    down = _coordinates(slice_axis(offset, 0, 1, 2), axes[0], tap_rows, 3)
    across = _coordinates(slice_axis(offset, 1, 2, 2), axes[1], tap_columns, 4)
    shape = [fields, taps, height * width]
    grid = op.Concat(reshape(across, [*shape, 1]), reshape(down, [*shape, 1]), axis=3)
    planes = reshape(x, [fields, channels // deformable_groups, *sizes])
    samples = grid_sample(planes, grid, align_corners=False)
    if mask is not None:
        mask = require_shape(mask, [batch, taps * deformable_groups, height, width], "Mask")
        samples *= reshape(mask, [fields, 1, *shape[1:]])
    columns = reshape(samples, [batch, groups, depth * taps, height * width])
    y = reshape(filter, [groups, filters // groups, depth * taps]) @ columns
    return reshape(y, [batch, filters, height, width])


def _coordinates(offsets: Value, window: Window, taps: np.ndarray, axis: int) -> Value:
    """Where each tap samples on one axis, with -1 and 1 at the outer edges of the input."""
    starts = arange(offsets.shape[axis]) * window.stride - window.before
    starts = unsqueeze(starts, 1) if axis == 3 else starts
    pixels = cast(starts + taps * window.dilation, offsets.dtype) + offsets
    return (pixels * 2 + 1) / cast(window.size, offsets.dtype) - 1
