"""Deformable convolution."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape


@computes("deformable_conv")
def deformable_conv(
    x: Array,
    offset: Array,
    filter: Array,
    mask: Array | None = None,
    *,
    strides: Sequence[int] = (1, 1),
    paddings: Sequence[int] = (0, 0),
    dilations: Sequence[int] = (1, 1),
    deformable_groups: int = 1,
    groups: int = 1,
    im2col_step: int = 64,  # only how many images Paddle takes at a time
) -> Array:
    batch, channels, height, width = x.shape
    filters, depth, *kernel = filter.shape
    spans = [dilation * (taps - 1) + 1 for dilation, taps in zip(dilations, kernel, strict=True)]
    size = tuple(
        (extent + 2 * padding - span) // stride + 1
        for extent, padding, span, stride in zip(x.shape[2:], paddings, spans, strides, strict=True)
    )
    require(offset.shape[2:] == size, f"Offset must have the output's size, {list(size)}")
    require(len(offset) == batch, "Offset must have as many images as Input")
    if mask is not None:
        require_shape(mask, (batch, offset.shape[1] // 2, *size), "Mask")
    pixels = x.reshape(batch, deformable_groups, channels // deformable_groups, height, width)
    offset = offset.reshape(batch, deformable_groups, *kernel, 2, *size)
    rows, columns = np.indices(size, x.dtype)
    y = np.zeros((batch, groups, filters // groups, rows.size), x.dtype)
    for i, j in np.ndindex(*kernel):
        down = rows * strides[0] - paddings[0] + i * dilations[0] + offset[:, :, i, j, 0]
        across = columns * strides[1] - paddings[1] + j * dilations[1] + offset[:, :, i, j, 1]
        samples = _bilinear(pixels, down, across)
        if mask is not None:
            samples *= mask.reshape(batch, deformable_groups, *kernel, *size)[:, :, i, j, ..., None]
        samples = np.moveaxis(samples, -1, 2).reshape(batch, groups, depth, rows.size)
        y += filter[:, :, i, j].reshape(groups, filters // groups, depth) @ samples
    return y.reshape(batch, filters, *size)


def _bilinear(pixels: Array, down: Array, across: Array) -> Array:
    """[batch, fields, rows, columns, channels], with zeros outside the pixels."""
    batch, fields, channels, height, width = pixels.shape
    image, field, _, _ = np.indices((batch, fields, 1, 1), sparse=True)
    total = np.zeros((*down.shape, channels), pixels.dtype)
    for below, beside in product((0, 1), repeat=2):
        row, column = np.floor(down) + below, np.floor(across) + beside
        is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        share = np.where(is_inside, (1 - np.abs(down - row)) * (1 - np.abs(across - column)), 0)
        row, column = (np.where(is_inside, place, 0).astype(np.int64) for place in (row, column))
        total += pixels[image, field, :, row, column] * share[..., None]
    return total
