"""Ops on the matrix that matches each word of one text with each word of another."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import patches
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.sequence._operands import only_level, pack


@computes("match_matrix_tensor")
def match_matrix_tensor(x: Ragged, y: Ragged, w: Array, *, dim_t: int = 1) -> tuple[Ragged, Array]:
    width = x.data.shape[1]
    require(w.shape == (width, dim_t, width), "W must be [width, dim_t, width]")
    require(len(x.lengths) == len(y.lengths), "X and Y must have as many sequences")
    pairs = zip(only_level(x), only_level(y), strict=True)
    scores = [left @ w.swapaxes(0, 1).astype(np.float64) @ right.T for left, right in pairs]
    return _flattened(scores, w), np.tensordot(x.data, w, 1).reshape(-1, 1)


@computes("var_conv_2d")
def var_conv_2d(
    x: Ragged,
    row: Ragged,
    column: Ragged,
    w: Array,
    *,
    input_channel: int = 1,
    output_channel: int = 1,
    stride_h: int = 1,
    stride_w: int = 1,
    kernel_h: int = 1,
    kernel_w: int = 1,
) -> Ragged:
    kernel = (kernel_h, kernel_w)
    filters = w.reshape(output_channel, input_channel, *kernel).astype(np.float64)

    def convolved(image: Array) -> Array:
        padded = np.pad(image, [(0, 0), *((k // 2, (k - 1) // 2) for k in kernel)])
        (view,) = patches(padded[None], kernel, (stride_h, stride_w), (1, 1))
        return np.einsum("chwij,ocij->ohw", view, filters)

    images = _images(x, row, column, input_channel)
    return _flattened([convolved(image) if image.size else image for image in images], w)


@computes("sequence_topk_avg_pooling", keeps_lod="row")
def sequence_topk_avg_pooling(
    x: Ragged, row: Ragged, column: Ragged, *, topks: Sequence[int], channel_num: int
) -> Array:
    results, width = [], channel_num * len(topks)
    for image in _images(x, row, column, channel_num):
        descending = np.flip(np.sort(image.swapaxes(0, 1)), axis=-1)
        means = [descending[..., :k].sum(axis=-1, dtype=np.float64) / k for k in topks]
        results.append(np.stack(means, axis=-1).reshape(-1, width))
    return pack(results, np.empty((0, width), x.data.dtype)).data


def _images(x: Ragged, row: Ragged, column: Ragged, channels: int) -> list[Array]:
    fits = len(row.lengths) == len(column.lengths) and np.array_equal(
        x.lengths, channels * row.lengths * column.lengths
    )
    require(
        fits, "each sequence of X must have channels * (length in ROW) * (length in COLUMN) rows"
    )
    samples = zip(only_level(x), row.lengths, column.lengths, strict=True)
    return [numbers.reshape(channels, height, width) for numbers, height, width in samples]


def _flattened(images: list[Array], like: Array) -> Ragged:
    return pack([image.reshape(-1, 1) for image in images], like.reshape(-1, 1))
