"""Windows that slide along each sequence, or turn an image into one."""

from collections.abc import Sequence

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import Error, require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._windows import Window, windows
from paddleops.converter.ops.sequence._operands import only_level
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    cast,
    custom_op,
    fail_if,
    full,
    maximum,
    op,
    product,
    require_equal,
    reshape,
    transpose,
    unsqueeze,
)


@lowers("sequence_conv", keeps_lod="x")
def sequence_conv(
    x: Value,
    padding_data: Value | None,
    filter: Value,
    *,
    context_length: int,
    padding_trainable: bool = False,
    context_start: int = 0,
    context_stride: int = 1,
) -> Value:
    require(x.rank == filter.rank == 2, "X and Filter must have rank 2")
    require(context_length >= 1, f"contextLength must be at least 1, not {context_length}")
    require(context_stride == 1, f"contextStride must be 1, not {context_stride}")
    rows, width = x.shape
    message = "Filter must have contextLength times as many rows as X has columns"
    filter = require_equal(filter, filter.shape[0], width * context_length, message)
    taps = reshape(filter, [context_length, width, filter.shape[1]])
    pad_rows = max(-context_start, 0) + max(context_start + context_length - 1, 0)
    padding = full([pad_rows, width], 0, x.dtype)
    if padding_trainable:
        message = f"paddingTrainable needs a PaddingData of {pad_rows} rows as wide as X's"
        if padding_data is None or padding_data.rank != 2:
            raise Error(message)
        padding = require_equal(padding_data, padding_data.shape[0], pad_rows, message)
        padding = require_equal(padding, padding.shape[1], width, message)
    inputs = [x, only_level(x).offsets, taps, padding, context_start]
    (out,) = custom_op("SequenceConv", _conv, x.dtype, inputs, [rows, filter.shape[1]])
    return out


def _conv(x: Value, offsets: Value, filter: Value, padding: Value, start: Value) -> Value:
    segments = Segments(offsets, x.shape[0])
    length, width, filters = filter.shape
    rows = unsqueeze(arange(segments.rows), 1) + (arange(length) + start)
    early = rows - unsqueeze(segments.spread(segments.starts), 1)
    late = rows - unsqueeze(segments.spread(segments.ends), 1)
    # The padding follows x: first the rows that go before a sequence, then those that go after.
    seam = segments.rows + maximum(0 - start, 0)
    rows = op.Where(early < 0, seam + early, op.Where(late < 0, rows, seam + late))
    context = op.Gather(op.Concat(x, padding, axis=0), rows)
    depth = length * width
    return reshape(context, [segments.rows, depth]) @ reshape(filter, [depth, filters])


@lowers("row_conv", keeps_lod="x")
def row_conv(x: Value, filter: Value) -> Value:
    require(x.rank == (2 if x.lod else 3), "X must have rank 2 with LoD, or rank 3 without")
    require(filter.rank == 2, f"Filter must have rank 2, not {filter.rank}")
    filter = require_equal(filter, filter.shape[1], x.shape[-1], "Filter must be as wide as X")
    segments = only_level(x) if x.lod else _evenly(*x.shape[:2])
    context = segments.ahead(reshape(x, [segments.rows, x.shape[-1]]), filter.shape[0])
    return reshape(op.ReduceSum(context * filter, [1], keepdims=0), x.shape)


def _evenly(count: Dim, length: Dim) -> Segments:
    return Segments(arange(count + 1) * length, product([count, length]))


@lowers("im2sequence")
def im2sequence(
    x: Value,
    y: Value | None,
    *,
    kernels: Sequence[int],
    strides: Sequence[int] = (1, 1),
    paddings: Sequence[int] = (0, 0, 0, 0),
    out_stride: Sequence[int] = (1, 1),
) -> Value:
    require(x.rank == 4, f"X must have rank 4, not {x.rank}")
    require(len(kernels) == 2 and min(kernels) >= 1, "kernels must be two sizes of at least 1")
    require(len(paddings) == 4, "paddings must be [top, left, bottom, right]")
    batch, channels, *sizes = x.shape
    pairs = [*paddings[0::2], *paddings[1::2]]
    axes = windows(sizes, kernels, strides, pairs, None, "EXPLICIT")
    if any(paddings):
        padded = [axis.size + (axis.before + axis.after) for axis in axes]
        x = op.Pad(x, [0, 0, *paddings[:2], 0, 0, *paddings[2:]], shape=[batch, channels, *padded])
    for position, axis in reversed(list(enumerate(axes, 2))):
        x = fail_if(x, axis.slack < 0, "the kernel is larger than the padded image")
        taps = unsqueeze(arange(axis.count) * axis.stride, 1) + arange(axis.kernel)
        x = op.Gather(x, taps, axis=position)
    images = _evenly(batch, product(axis.count for axis in axes))
    depth = product([channels, *kernels])
    patches = reshape(transpose(x, [0, 2, 4, 1, 3, 5]), [images.rows, depth])
    if y is None:
        return patches.with_lod([images.offsets])
    require(len(out_stride) == 2 and min(out_stride) >= 1, "out_stride must be two strides")
    y = require_equal(y, product(y.shape), batch * 2, "Y must have a height and width per image")
    real_sizes = cast(reshape(y, [batch, 2]), INT64)
    heights, widths = (
        _real_counts(axis, (op.Gather(real_sizes, i, axis=1) + (step - 1)) // step)
        for i, (axis, step) in enumerate(zip(axes, out_stride, strict=True))
    )
    out = Segments.from_lengths(heights * widths)
    line, column = out.positions // out.spread(widths), out.positions % out.spread(widths)
    rows = out.spread(images.starts) + line * axes[1].count + column
    return op.Gather(patches, rows).with_lod([out.offsets])


def _real_counts(axis: Window, sizes: Value) -> Value:
    """The windows of each image along an axis. Paddle ignores the size of a lone image."""
    counts = (sizes + (axis.before + axis.after - axis.kernel)) // axis.stride + 1
    counts = op.Where(cast(sizes.shape[0], INT64) > 1, counts, axis.count)
    message = "a size in Y is larger than X, or smaller than the kernel"
    return fail_if(counts, (counts < 0) | (counts > axis.count), message)
