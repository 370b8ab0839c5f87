"""Ops that repeat, join, cut and reorder sequences."""

from collections.abc import Sequence

from paddleops.converter.base.dtypes import INT32, INT64, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.sequence._operands import (
    only_level,
    per_sequence,
    shaped_like,
    with_count,
)
from paddleops.converter.toolkit import (
    Segments,
    Value,
    arange,
    as_rows,
    cast,
    constant,
    custom_op,
    fail_if,
    op,
    product,
    require_equal,
    reshape,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import check_offsets


@lowers("lod_reset", rearranges=True, roles={"y": "row_offsets"})
def lod_reset(
    x: Value, y: Value | None, *, target_lod: Sequence[int] = (), append: bool = False
) -> Value:
    require(x.rank >= 1, "X must have rows")
    rows = x.shape[0]
    if y is not None and y.lod:
        covered = Segments.from_offsets(y.lod[-1]).rows
        message = "the LoD of Y must end at the number of rows of X"
        return x.with_lod([*y.lod[:-1], require_equal(y.lod[-1], covered, rows, message)])
    if y is None:
        require(target_lod, "it needs the input 'Y' or the attribute 'target_lod'")
        y = constant(target_lod)
    require(is_integer(y.dtype), f"Y must have LoD or hold integer offsets, and it is {y}")
    offsets = check_offsets(reshape(cast(y, INT64), [product(y.shape)]), rows, "lod_reset")
    return x.with_lod([*(x.lod if append else ()), offsets.with_lod(())])


@lowers("sequence_expand", rearranges=True)
def sequence_expand(x: Value, y: Value, *, ref_level: int = -1) -> Value:
    Segments.of(y)
    require(-1 <= ref_level < len(y.lod), f"Y has no LoD level {ref_level}")
    copies = Segments.from_offsets(y.lod[ref_level])
    if not x.lod:
        return _repeated_rows(x, copies)
    segments = only_level(x)
    copies = with_count(copies, segments.count, "X and Y must have as many sequences")
    inputs = [as_rows(x), segments.offsets, copies.lengths]
    shapes = [None, product(x.shape[1:])], [copies.rows + 1]
    rows, offsets = custom_op("SequenceExpand", _expand, x.dtype, inputs, *shapes)
    return shaped_like(rows, x).with_lod([offsets])


def _expand(x: Value, offsets: Value, repeats: Value) -> tuple[Value, Value]:
    source, copies = Segments(offsets, x.shape[0]), Segments.from_lengths(repeats)
    out = Segments.from_lengths(copies.spread(source.lengths))
    return op.Gather(x, out.counted_from(copies.spread(source.starts))), out.offsets


@lowers("sequence_expand_as", keeps_lod="y")
def sequence_expand_as(x: Value, y: Value) -> Value:
    return _repeated_rows(x, only_level(y, "Y"))


def _repeated_rows(x: Value, copies: Segments) -> Value:
    require(x.rank >= 1, "X must have rows")
    copies = with_count(copies, x.shape[0], "X must have a row for each sequence of Y")
    inputs, shape = [as_rows(x), copies.offsets], [copies.rows, product(x.shape[1:])]
    (rows,) = custom_op("SequenceExpandAs", _expand_as, x.dtype, inputs, shape)
    return shaped_like(rows, x)


def _expand_as(x: Value, offsets: Value) -> Value:
    return Segments.from_offsets(offsets).spread(x)


@lowers("sequence_concat", rearranges=True)
def sequence_concat(x: Sequence[Value]) -> Value:
    if len(x) == 1:
        return x[0].with_lod([only_level(x[0]).offsets])
    # Joining halves copies each row log(n) times, where a chain would copy it up to n times.
    first, second = sequence_concat(x[: len(x) // 2]), sequence_concat(x[len(x) // 2 :])
    left, width = Segments.of(first), product(first.shape[1:])
    right = with_count(Segments.of(second), left.count, "each X must have as many sequences")
    rows = as_rows(second)
    rows = require_equal(rows, rows.shape[1], width, "each X must have rows of the same width")
    inputs = [as_rows(first), left.offsets, rows, right.offsets]
    shapes = [left.rows + right.rows, width], left.offsets.shape
    rows, offsets = custom_op("SequenceConcat", _concat, first.dtype, inputs, *shapes)
    return shaped_like(rows, first).with_lod([offsets])


def _concat(x: Value, x_offsets: Value, y: Value, y_offsets: Value) -> tuple[Value, Value]:
    left, right = Segments(x_offsets, x.shape[0]), Segments(y_offsets, y.shape[0])
    halves = Segments.from_lengths(_interleaved(left.lengths, right.lengths))
    rows = halves.counted_from(_interleaved(left.starts, right.starts + left.rows))
    return op.Gather(op.Concat(x, y, axis=0), rows), x_offsets + y_offsets


def _interleaved(a: Value, b: Value) -> Value:
    return reshape(op.Concat(unsqueeze(a, 1), unsqueeze(b, 1), axis=1), [a.shape[0] * 2])


@lowers("sequence_reshape", rearranges=True)
def sequence_reshape(x: Value, *, new_dim: int) -> Value:
    require(x.rank == 2, f"X must have rank 2, not {x.rank}")
    require(new_dim >= 1, f"new_dim must be at least 1, not {new_dim}")
    offsets = only_level(x).offsets
    message = f"each sequence must fill whole rows of new_dim, {new_dim}"
    offsets = fail_if(offsets, (offsets * x.shape[1]) % new_dim > 0, message)
    shapes = [product(x.shape) // new_dim, new_dim], offsets.shape
    rows, offsets = custom_op("SequenceReshape", _reshape, x.dtype, [x, offsets, new_dim], *shapes)
    return rows.with_lod([offsets])


def _reshape(x: Value, offsets: Value, width: Value) -> tuple[Value, Value]:
    out = Segments.from_offsets(offsets * x.shape[1] // width)
    return reshape(x, [out.rows, width]), out.offsets


@lowers("sequence_reverse", keeps_lod="x", rearranges=True)
def sequence_reverse(x: Value) -> Value:
    rows = as_rows(cast(x, INT32) if x.dtype == "uint8" else x)
    inputs = [rows, only_level(x).offsets]
    (rows,) = custom_op("SequenceReverse", _reverse, rows.dtype, inputs, rows.shape)
    return shaped_like(cast(rows, x.dtype), x)


def _reverse(x: Value, offsets: Value) -> Value:
    segments = Segments(offsets, x.shape[0])
    return op.Gather(x, segments.spread(segments.starts + segments.ends - 1) - arange(x.shape[0]))


@lowers("sequence_slice", rearranges=True)
def sequence_slice(x: Value, offset: Value, length: Value) -> Value:
    segments = only_level(x)
    starts = per_sequence(offset, segments.count, "Offset")
    lengths = per_sequence(length, segments.count, "Length")
    is_outside = (starts < 0) | (lengths < 0) | (lengths > segments.lengths - starts)
    lengths = fail_if(lengths, is_outside, "a slice is outside its sequence")
    inputs = [as_rows(x), segments.offsets, starts, lengths]
    shapes = [None, product(x.shape[1:])], segments.offsets.shape
    rows, offsets = custom_op("SequenceSlice", _slice, x.dtype, inputs, *shapes)
    return shaped_like(rows, x).with_lod([offsets])


def _slice(x: Value, offsets: Value, starts: Value, lengths: Value) -> tuple[Value, Value]:
    out = Segments.from_lengths(lengths)
    rows = out.counted_from(Segments(offsets, x.shape[0]).starts + starts)
    return op.Gather(x, rows), out.offsets


@lowers("rows_as_sequences", internal=True)
def rows_as_sequences(x: Value) -> Value:
    return x.with_lod([arange(x.shape[0] + 1)])
