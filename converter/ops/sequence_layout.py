"""Ops that repeat, join, cut and reorder sequences."""

from collections.abc import Sequence

from paddleops.converter.dtypes import INT64, is_integer
from paddleops.converter.errors import require
from paddleops.converter.graph import (
    Segments,
    Value,
    as_rows,
    cast,
    constant,
    custom_op,
    op,
    product,
    require_equal,
    reshape,
)
from paddleops.converter.graph.guards import checked_offsets
from paddleops.converter.ops import lowers
from paddleops.converter.ops.sequence_operands import (
    only_level,
    shaped_like,
    with_count,
)


@lowers("lod_reset")
def lod_reset(
    x: Value, y: Value | None, *, target_lod: Sequence[int] = (), append: bool = False
) -> Value:
    require(x.rank >= 1, "X must have rows")
    rows = x.shape[0]
    if y is not None and y.lod:
        covered = Segments.from_offsets(y.lod[-1]).rows
        message = "lod_reset: the LoD of Y must end at the number of rows of X"
        return x.with_lod([*y.lod[:-1], require_equal(y.lod[-1], covered, rows, message)])
    if y is None:
        require(target_lod, "it needs the input 'Y' or the attribute 'target_lod'")
        y = constant(target_lod)
    require(is_integer(y.dtype), f"Y must have LoD or hold integer offsets, and it is {y}")
    offsets = checked_offsets(reshape(cast(y, INT64), [product(y.shape)]), rows, "lod_reset")
    if not (append and x.lod):
        return x.with_lod([offsets.with_lod(())])
    message = "lod_reset: an appended level must have a sequence for each row of X"
    inner = with_count(Segments(offsets.with_lod(()), rows), rows, message)
    return x.with_lod([*x.lod, inner.offsets])


@lowers("sequence_expand")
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
