"""What the sequence ops ask of their operands."""

from paddleops.converter.base.dtypes import INT64, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    cast,
    fail_if,
    product,
    require_equal,
    reshape,
)


def last_level(x: Value, slot: str = "X") -> Segments:
    """x's sequences. A dense op may have handed on a LoD that no longer fits the rows."""
    segments = Segments.of(x)
    if current().last_offsets.get(segments.offsets) == segments.rows:
        return segments
    covered = Segments.from_offsets(segments.offsets).rows
    message = f"the LoD of {slot} must end at its number of rows"
    return Segments(require_equal(segments.offsets, covered, segments.rows, message), segments.rows)


def only_level(x: Value, slot: str = "X") -> Segments:
    require(len(x.lod) <= 1, f"{slot} must have exactly one LoD level, not {len(x.lod)}")
    return last_level(x, slot)


def with_count(segments: Segments, count: Dim, message: str) -> Segments:
    return Segments(require_equal(segments.offsets, segments.count, count, message), segments.rows)


def as_vector(x: Value, slot: str = "X") -> Value:
    """A tensor of one number for each row, as [rows]."""
    require(x.rank >= 1, f"{slot} must have a row for each step")
    x = require_equal(x, product(x.shape[1:]), 1, f"the rows of {slot} must have width 1")
    return reshape(x, x.shape[:1])


def per_sequence(x: Value, count: Dim, slot: str) -> Value:
    """Integers, one for each sequence, as int64 [count]."""
    require(is_integer(x.dtype), f"{slot} must hold integers, not {x.dtype}")
    x = require_equal(x, product(x.shape), count, f"{slot} must have a number for each sequence")
    return reshape(cast(x, INT64), [count])


def shaped_like(rows: Value, x: Value) -> Value:
    """[rows, width] with x's trailing dims."""
    return reshape(rows, [rows.shape[0], *x.shape[1:]])


def padded_lengths(x: Value, length: Value, slot: str) -> Value:
    """How many steps of each sequence are real, where x is [sequences, steps, ...]."""
    require(x.rank >= 2, f"a padded batch is [sequences, steps, ...], and this has rank {x.rank}")
    lengths = per_sequence(length, x.shape[0], slot)
    message = f"each {slot} must be from 0 to the padded length"
    return fail_if(lengths, (lengths < 0) | (lengths > x.shape[1]), message)
