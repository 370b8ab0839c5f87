"""Sorting, counting and picking rows."""

from paddleops.converter.base.dtypes import INT32, INT64
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import constant, emit, op
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.ragged.segments import Segments
from paddleops.converter.toolkit.shapes import arange, cast, full, minimum, reshape, unsqueeze


def ascending_order(keys: Value) -> Value:
    """The indices that sort a vector."""
    if keys.shape == (0,):  # TopK refuses a constant count of 0
        return arange(0)
    _, order = emit("TopK", [keys, keys.shape], {"largest": 0}, shapes=[keys.shape] * 2)
    return order


def stable_order(ids: Value) -> Value:
    """The indices that sort small integers, of which equal ones keep their order."""
    count = ids.shape[0]
    return ascending_order(ids if current().target.stable_top_k else ids * count + arange(count))


def flip_rows(x: Value) -> Value:
    # ONNX Runtime turns a Gather of a falling Range into a Slice that gives no rows.
    rows = x.shape[0] - 1 - arange(x.shape[0])
    return op.GatherElements(x, rows, shape=x.shape) if x.rank == 1 else op.Gather(x, rows)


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
