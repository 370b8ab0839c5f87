"""Sorting, counting and picking, for the detection ops."""

from paddleops.converter.base.dtypes import INT32, INT64
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    cast,
    constant,
    emit,
    full,
    minimum,
    op,
    reshape,
    unsqueeze,
)


def flat(x: Value) -> Value:
    return reshape(x, [-1])


def pick(vector: Value, indices: Value) -> Value:
    """Like Gather, which is several times slower on single numbers."""
    return reshape(op.GatherElements(vector, flat(indices)), indices.shape)


def top(x: Value, count: Dim, *, largest: bool = True) -> tuple[Value, ...]:
    """The first values and their indices, along the last axis. Ties keep their order."""
    shape = [*x.shape[:-1], count]
    if count == 0:
        return full(shape, 0, x.dtype), full(shape, 0, INT64)
    return emit("TopK", [x, [count]], {"largest": int(largest)}, shapes=[shape, shape])


def true_positions(mask: Value) -> Value:
    """Positions in the flattened mask."""
    return op.Reshape(op.NonZero(flat(mask)), [-1])


def count_true(mask: Value) -> Value:
    """Along the last axis."""
    return cast(op.ReduceSum(cast(mask, INT32), [mask.rank - 1], keepdims=0), INT64)


def cap_count(count: Dim, limit: int) -> Dim:
    """A negative limit is none."""
    return minimum(count, limit) if limit >= 0 else count


def among(segments: Segments, mask: Value) -> Segments:
    """The segments of the rows that a mask picks, or of so many copies of each row."""
    offsets = pick(Segments.from_lengths(cast(mask, INT64)).offsets, segments.offsets)
    return Segments(offsets, op.Gather(offsets, -1))


def one_group(rows: Dim) -> Segments:
    return Segments(constant([0, rows]), rows, constant([rows]))


def group_by_id(ids: Value, count: Dim) -> Segments:
    """The segments of rows, once they are sorted by these ids."""
    if count == 1:
        return one_group(ids.shape[0])
    zeros, ones = full([count], 0, INT64), full(ids.shape, 1, INT64)
    lengths = op.ScatterElements(zeros, ids, ones, reduction="add")
    return Segments.from_lengths(lengths, ids.shape[0])


def best_of_each(segments: Segments, scores: Value, limit: int) -> Value:
    """The rows of each segment's best scores, best first. A negative limit is none.

    It pads to the longest segment, so it is for a few of like length, such as images.
    """
    if segments.count == 1:
        return top(scores, cap_count(segments.rows, limit))[1]
    count = cap_count(segments.longest, limit)
    _, order = top(segments.pad(scores, segments.longest, -float("inf")), count)
    is_present = arange(count) < unsqueeze(segments.lengths, 1)
    return pick(flat(order + unsqueeze(segments.starts, 1)), true_positions(is_present))
