"""Windows that slide along each sequence, or turn an image into one."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import patches
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.sequence._operands import only_level, pack


@computes("sequence_conv", keeps_lod="x")
def sequence_conv(
    x: Ragged,
    padding_data: Array | None,
    filter: Array,
    *,
    context_length: int,
    padding_trainable: bool = False,
    context_start: int = 0,
    context_stride: int = 1,
) -> Array:
    require(context_stride == 1, "contextStride must be 1")
    before, after = max(-context_start, 0), max(context_start + context_length - 1, 0)
    padding = np.zeros((before + after, x.data.shape[1]))
    if padding_trainable:
        fits = padding_data is not None and padding_data.shape == padding.shape
        require(fits, "PaddingData does not fit the context")
        padding[...] = padding_data
    results = []
    for rows in only_level(x):
        padded = np.concatenate([padding[:before], rows, padding[before:]])
        firsts = before + context_start + np.arange(context_length)
        results.append(np.hstack([padded[first : first + len(rows)] for first in firsts]) @ filter)
    return pack(results, filter).data


@computes("row_conv", keeps_lod="x")
def row_conv(x: Ragged, filter: Array) -> Array:
    require(filter.shape[1] == x.data.shape[-1], "Filter must be as wide as X")
    results = []
    for rows in only_level(x) if x.lod else list(x.data):
        total = np.zeros(rows.shape)
        for shift, weights in enumerate(filter[: len(rows)]):
            total[: len(rows) - shift] += rows[shift:] * weights
        results.append(total)
    return pack(results, filter).data.reshape(x.data.shape)


@computes("im2sequence")
def im2sequence(
    x: Array,
    y: Array | None,
    *,
    kernels: Sequence[int],
    strides: Sequence[int] = (1, 1),
    paddings: Sequence[int] = (0, 0, 0, 0),
    out_stride: Sequence[int] = (1, 1),
) -> Ragged:
    pads = np.reshape(paddings, (2, 2)).T
    padded = np.pad(x, [(0, 0), (0, 0), *pads])
    grids = list(np.moveaxis(patches(padded, kernels, strides, (1, 1)), 1, 3))
    require(y is None or y.size == 2 * len(x), "Y must have a height and width per image")
    if y is not None and len(x) > 1:
        sizes = np.ceil(np.trunc(y.reshape(len(x), 2)) / out_stride)
        counts = np.trunc((sizes + pads.sum(axis=1) - kernels) / strides).astype(int) + 1
        fits = (counts >= 0) & (counts <= grids[0].shape[:2])
        require(fits.all(), "a size in Y is larger than X, or smaller than the kernel")
        grids = [grid[:height, :width] for grid, (height, width) in zip(grids, counts, strict=True)]
    depth = x.shape[1] * kernels[0] * kernels[1]
    return pack([grid.reshape(-1, depth) for grid in grids], np.empty((0, depth), x.dtype))
