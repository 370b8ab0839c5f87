"""Ops on the matrix that matches each word of one text with each word of another.

Such a tensor is a column of numbers. Each of its sequences is [channels, height, width], flattened,
where the height and the width are the lengths of the two texts.
"""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.ops import lowers
from paddleops.converter.ops.sequence._operands import as_vector, only_level, with_count
from paddleops.converter.toolkit import (
    Segments,
    Value,
    arange,
    cast,
    custom_op,
    fail_if,
    full,
    loop,
    minimum,
    op,
    product,
    require_equal,
    reshape,
    transpose,
    unsqueeze,
)

# Texts are multiplied in square tiles: padding to the longest would not be linear.
_TILE = 16


@lowers("match_matrix_tensor")
def match_matrix_tensor(x: Value, y: Value, w: Value, *, dim_t: int = 1) -> tuple[Value, Value]:
    require((x.rank, y.rank, w.rank) == (2, 2, 3), "X and Y must have rank 2, and W rank 3")
    depth = x.shape[1]
    # Paddle lets the widths differ, and then reads Y and W as if they did not.
    y = require_equal(y, y.shape[1], depth, "X and Y must have the same width")
    for size, wanted in zip(w.shape, [depth, dim_t, depth], strict=True):
        w = require_equal(w, size, wanted, "W must be [width, dim_t, width]")
    left = only_level(x)
    right = with_count(only_level(y, "Y"), left.count, "X and Y must have as many sequences")
    projected = x @ reshape(w, [depth, dim_t * depth])

    (bands, x_tiles), (stripes, y_tiles) = left.chunk(projected, _TILE), right.chunk(y, _TILE)
    tiles = Segments.from_lengths(bands.lengths * stripes.lengths)
    band, stripe = _divided(tiles.positions, tiles.spread(stripes.lengths))
    x_tiles = reshape(x_tiles, [bands.rows, _TILE * dim_t, depth])
    x_tiles = op.Gather(x_tiles, tiles.spread(bands.starts) + band)
    y_tiles = op.Gather(transpose(y_tiles, [0, 2, 1]), tiles.spread(stripes.starts) + stripe)

    out = Segments.from_lengths(left.lengths * right.lengths * dim_t)
    line, column = _divided(out.positions, out.spread(right.lengths))
    channel, row = _divided(line, out.spread(left.lengths))
    tile = out.spread(tiles.starts) + row // _TILE * out.spread(stripes.lengths) + column // _TILE
    places = ((tile * _TILE + row % _TILE) * dim_t + channel) * _TILE + column % _TILE
    scores = _picked(x_tiles @ y_tiles, places, out)
    return scores, reshape(projected, [product(projected.shape), 1])


@lowers("var_conv_2d")
def var_conv_2d(
    x: Value,
    row: Value,
    column: Value,
    w: Value,
    *,
    input_channel: int = 1,
    output_channel: int = 1,
    stride_h: int = 1,
    stride_w: int = 1,
    kernel_h: int = 1,
    kernel_w: int = 1,
) -> Value:
    sizes = [input_channel, output_channel, stride_h, stride_w, kernel_h, kernel_w]
    require(min(sizes) >= 1, "channels, strides and kernel sizes must be at least 1")
    depth = input_channel * kernel_h * kernel_w
    message = f"W must have the shape [{output_channel}, {depth}]"
    require(w.static_shape == (output_channel, depth), message)
    flat, images, rows, columns = _matrices(x, row, column, input_channel)
    out_widths = (columns.lengths + (stride_w - 1)) // stride_w
    pixels = Segments.from_lengths((rows.lengths + (stride_h - 1)) // stride_h * out_widths)

    def per_pixel(per_image: Value) -> Value:
        return unsqueeze(pixels.spread(per_image), 1)

    require_small_table(depth)
    channel, down, across = np.indices([input_channel, kernel_h, kernel_w]).reshape(3, depth)
    out_row, out_column = _divided(unsqueeze(pixels.positions, 1), per_pixel(out_widths))
    tap_row = out_row * stride_h + (down - kernel_h // 2)
    tap_column = out_column * stride_w + (across - kernel_w // 2)
    height, width = per_pixel(rows.lengths), per_pixel(columns.lengths)
    is_inside = (tap_row >= 0) & (tap_row < height) & (tap_column >= 0) & (tap_column < width)
    taps = per_pixel(images.starts) + (height * channel + tap_row) * width + tap_column
    patches = op.Gather(op.Concat(flat, [0], axis=0), op.Where(is_inside, taps, images.rows))

    out = Segments.from_lengths(pixels.lengths * output_channel)
    out_channel, pixel = _divided(out.positions, out.spread(pixels.lengths))
    places = (out.spread(pixels.starts) + pixel) * output_channel + out_channel
    return _picked(patches @ transpose(w, [1, 0]), places, out)


@lowers("sequence_topk_avg_pooling", keeps_lod="row")
def sequence_topk_avg_pooling(
    x: Value, row: Value, column: Value, *, topks: Sequence[int], channel_num: int
) -> Value:
    require(topks and min(topks) >= 1, f"topks must be counts of at least 1, not {list(topks)}")
    require(channel_num >= 1, f"channel_num must be at least 1, not {channel_num}")
    flat, _, rows, columns = _matrices(x, row, column, channel_num)
    inputs = [flat, rows.offsets, columns.offsets, topks, channel_num]
    shape = [rows.rows, channel_num * len(topks)]
    (out,) = custom_op("SequenceTopkAvgPooling", _topk_avg_pooling, x.dtype, inputs, shape)
    return out


def _topk_avg_pooling(
    x: Value, row_offsets: Value, column_offsets: Value, topks: Value, channels: Value
) -> Value:
    rows, columns = Segments.from_offsets(row_offsets), Segments.from_offsets(column_offsets)
    samples = Segments.from_offsets(row_offsets * channels)
    lines = Segments.from_lengths(samples.spread(columns.lengths), x.shape[0])
    widths = unsqueeze(lines.lengths, 1)
    lines.positions  # noqa: B018  (emitted here, so that the loop does not compute it again)

    def take_largest(taken: Value, remaining: Value, sums: Value) -> list[Value]:
        largest = lines.reduce(remaining, "max")
        sums += op.Where((taken < widths) & (taken < topks), unsqueeze(largest, 1), 0)
        return [op.Where(lines.is_first_maximum(remaining, largest), -np.inf, remaining), sums]

    zeros = full([lines.count, topks.shape[0]], 0, x.dtype)
    trips = minimum(op.ReduceMax(topks, keepdims=0), lines.longest)
    _, sums = loop(take_largest, [x, zeros], trips=trips)
    # X has a sample's lines channel by channel, and the result has them row by row.
    order = unsqueeze(rows.counted_from(samples.starts), 1)
    order += unsqueeze(rows.spread(rows.lengths), 1) * arange(channels)
    means = op.Gather(sums / cast(topks, x.dtype), order)
    return reshape(means, [rows.rows, channels * topks.shape[0]])


def _matrices(
    x: Value, row: Value, column: Value, channels: int
) -> tuple[Value, Segments, Segments, Segments]:
    """x's numbers and sequences, and those of the two texts, once they are known to agree."""
    images, message = only_level(x), "X, ROW and COLUMN must have as many sequences"
    rows = with_count(only_level(row, "ROW"), images.count, message)
    columns = with_count(only_level(column, "COLUMN"), images.count, message)
    misfits = ~op.Equal(images.lengths, rows.lengths * columns.lengths * channels)
    message = "each sequence of X must have channels * (length in ROW) * (length in COLUMN) rows"
    # Every size that the ops compute comes from ROW's offsets, so none is used unchecked.
    rows = Segments(fail_if(rows.offsets, misfits, message), rows.rows)
    return as_vector(x), images, rows, columns


def _divided(x: Value, divisor: Value) -> tuple[Value, Value]:
    return x // divisor, x % divisor


def _picked(x: Value, places: Value, out: Segments) -> Value:
    """The elements of x at flat places, as a column with LoD."""
    flat = op.Gather(reshape(x, [product(x.shape)]), places)
    return reshape(flat, [out.rows, 1]).with_lod([out.offsets])
