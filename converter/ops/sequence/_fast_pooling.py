"""Faster forms of sequence pooling, for targets that can choose between them as the model runs."""

from typing import Literal

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.graph.builder import current
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    branch,
    broadcast_to,
    cast,
    constant,
    loop,
    maximum,
    minimum,
    op,
    reshape,
    slice_axis,
    unsqueeze,
    with_shape,
)
from paddleops.converter.toolkit.control import accumulator
from paddleops.converter.toolkit.shapes import reduce_nonempty

Reduction = Literal["add", "max"]
_REDUCE_OPS = {"add": "ReduceSum", "max": "ReduceMax"}

# In elements: the most that is padded in one piece, and a block that stays in the cache.
SMALL_BATCH = 1 << 19
_BLOCK = 1 << 18
# Appending takes time in the number of blocks so far, so beyond this many they grow instead.
_MOST_BLOCKS = 512


def reduce_with(segments: Segments, x: Value, reduction: Reduction, empty: Value) -> Value:
    """One row for each sequence of a matrix; `empty` fills those of the empty ones."""

    def filled_in(pooled: Value) -> Value:
        return op.Where(unsqueeze(segments.lengths, 1) > 0, pooled, empty)

    if not (current().target.cheap_control_flow and accumulator.appending_is_cheap()):
        return filled_in(segments.reduce(x, reduction))

    def at_once(longest: Dim) -> list[Value]:
        if reduction == "max":
            return [filled_in(_along(segments.pad(x, longest, float("-inf")), 1, reduction))]
        # An empty sequence sums to 0, and an Add is several times as fast as a Where.
        fills = op.Where(unsqueeze(segments.lengths, 1) > 0, 0, empty)
        return [_along(segments.pad(x, longest), 1, reduction) + fills]

    def uneven(longest: Dim) -> list[Value]:
        return branch(
            constant(segments.count * longest * maximum(x.shape[1], 1) <= SMALL_BATCH),
            lambda: at_once(longest),
            lambda: [_in_blocks(segments, x, reduction, empty)],
        )

    def batch() -> list[Value]:
        longest = maximum(segments.longest, 1)
        return branch(
            op.Equal(segments.count * longest, segments.rows),
            lambda: [_along(reshape(x, [segments.count, longest, x.shape[1]]), 1, reduction)],
            lambda: uneven(longest),
        )

    is_alone = op.Equal(segments.offsets.shape[0], 2) & (segments.rows > 0)
    (pooled,) = branch(is_alone, lambda: [_as_one(x, reduction)], batch)
    return with_shape(pooled, [segments.count, x.shape[1]])


def _along(x: Value, axis: int, reduction: Reduction) -> Value:
    return reduce_nonempty(_REDUCE_OPS[reduction], x, axis)


def _as_one(x: Value, reduction: Reduction) -> Value:
    # ONNX Runtime would walk [1, length, width] a column at a time.
    return reduce_nonempty(_REDUCE_OPS[reduction], x, 0, keepdims=True)


def _in_blocks(segments: Segments, x: Value, reduction: Reduction, empty: Value) -> Value:
    """Sequences of one length need no padding, and a block of them never leaves the cache."""
    lengths, order = segments.longest_first
    starts = op.GatherElements(segments.offsets, order)
    block_rows = maximum(_BLOCK // maximum(x.shape[1], 1), segments.rows // _MOST_BLOCKS)

    def next_block(_: Value, done: Value, results: Value) -> list[Value]:
        length = op.Gather(lengths, done)
        limit = minimum(done + block_rows // maximum(length, 1) + 1, lengths.shape[0])
        is_alike = op.Equal(slice_axis(lengths, done, limit), length)
        end = done + op.ReduceSum(cast(is_alike, INT64), keepdims=0)

        def several() -> list[Value]:
            rows = unsqueeze(slice_axis(starts, done, end), 1) + arange(length)
            return [_along(op.Gather(x, rows), 1, reduction)]

        def one() -> list[Value]:
            start = op.Gather(starts, done)
            return [_as_one(slice_axis(x, start, start + length), reduction)]

        return [end, accumulator.append_rows(results, branch(end - done > 1, several, one)[0])]

    done, results = loop(
        next_block,
        [constant(0), accumulator.new_accumulator(broadcast_to(empty, [1, x.shape[1]]))],
        proceed=lambda done, _: op.Gather(lengths, done) > 0,
    )
    ranks = arange(order.shape[0])
    origins = op.ScatterElements(order, order, op.Where(ranks < done, ranks + 1, 0))
    rows = accumulator.concat_rows(results, x.shape[1:])
    return op.Gather(rows, slice_axis(origins, 0, segments.count))


def gather_rows(x: Value, rows: Value) -> Value:
    """The rows of a matrix, where -1 and the number of rows stand for any row."""

    def from_a_copy() -> list[Value]:
        return [op.Gather(op.Pad(x, [0, 0, 1, 0]), rows)]

    def in_place() -> list[Value]:
        return [op.Gather(x, op.Where(rows < x.shape[0], rows, 0))]

    if current().target.cheap_control_flow:
        (result,) = branch(constant(x.shape[0] > 0), in_place, from_a_copy)
    else:
        (result,) = from_a_copy()
    return with_shape(result, [rows.shape[0], x.shape[1]])
