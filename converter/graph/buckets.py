"""Step through sequences side by side, in groups of like length, so that padding stays linear."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from paddleops.converter.dtypes import INT64, DType
from paddleops.converter.graph.control import branch, loop
from paddleops.converter.graph.emit import constant, emit, op, restated
from paddleops.converter.graph.segments import Segments
from paddleops.converter.graph.shapes import arange, filled, reshape, slice_axis, unsqueeze
from paddleops.converter.graph.state import current
from paddleops.converter.graph.value import Dim, Value

# The share of a bucket's steps that are not padding is at least this many quarters.
_FILLED_QUARTERS = 3
_SEQUENCES_IN_LOOPS = 13


@dataclass(frozen=True)
class Bucket:
    """At least one sequence and one step. The batch's last row pads the shorter sequences."""

    members: Value | None  # None for the whole batch
    lengths: Value
    longest: Dim
    rows: Value  # [steps, members], with -1 for padding

    @classmethod
    def of(cls, segments: Segments, members: Value | None, longest: Dim, reverse: bool) -> "Bucket":
        lengths, times = _selected(segments.lengths, members), unsqueeze(arange(longest), 1)
        if reverse:
            rows = _selected(segments.ends - 1, members) - times
        else:
            rows = _selected(segments.starts, members) + times
        return cls(members, lengths, longest, op.Where(times < lengths, rows, -1))

    def select(self, per_sequence: Value) -> Value:
        return _selected(per_sequence, self.members)

    def steps(self, x: Value) -> Value:
        """The members' rows of x, as [steps, members, ...]."""
        return op.Gather(x, self.rows)


def _selected(per_sequence: Value, members: Value | None) -> Value:
    return per_sequence if members is None else op.Gather(per_sequence, members)


def in_buckets(
    segments: Segments,
    run: Callable[[Bucket], Value],
    row_shape: Sequence[Dim],
    dtype: DType,
    *,
    reverse: bool = False,
) -> Value:
    """One result for each row. `run` gives a bucket's, ordered by step and then by member.

    With `reverse`, each sequence's steps go from its last row to its first.
    """
    shape = [segments.rows, *row_shape]
    if segments.rows == 0:
        return filled(shape, 0, dtype)

    def flat(bucket: Bucket) -> Value:
        return reshape(run(bucket), [bucket.longest * bucket.lengths.shape[0], *row_shape])

    # What is emitted outside the branches is shared by all the layers over these sequences.
    lengths, order = _longest_first(segments)
    longest, times = op.Gather(lengths, 0), segments.positions
    if reverse:
        times = segments.spread(segments.lengths - 1) - times
    places = times * segments.count + segments.ids
    is_even = (longest > 0) & (longest * segments.count * _FILLED_QUARTERS <= segments.rows * 4)
    whole = Bucket.of(segments, None, op.Where(is_even, longest, 0), reverse)

    def at_once() -> list[Value]:
        return [op.Gather(flat(whole), places)]

    def next_bucket(_: Value, done: Value, results: Value, rows: Value) -> list[Value]:
        steps = op.Gather(lengths, done)
        end = op.ReduceSum(constant(lengths * 4 >= steps * _FILLED_QUARTERS, INT64), keepdims=0)
        bucket = Bucket.of(segments, slice_axis(order, done, end), steps, reverse)
        return [end, _added(results, flat(bucket)), _added(rows, op.Reshape(bucket.rows, [-1]))]

    def in_turn() -> list[Value]:
        empty = filled([0, *row_shape], 0, dtype), constant([], INT64)
        _, results, rows = loop(
            next_bucket,
            [constant(0), *map(_collection, empty)],
            proceed=lambda done, *_: op.Gather(lengths, done) > 0,
        )
        rows = _joined(rows, [])
        # The padding's results all land on one spare place at the end.
        spaces = filled([segments.rows + 1], 0, INT64)
        origins = op.ScatterElements(spaces, rows, arange(rows.shape[0]))
        results = _joined(results, row_shape)
        return [op.Gather(results, slice_axis(origins, 0, segments.rows))]

    return restated(branch(is_even, at_once, in_turn)[0], shape)


def _collection(first: Value) -> Value:
    """A sequence where a Loop can carry one. A plain tensor is copied each time that it grows."""
    return op.SequenceConstruct(first) if current().opset >= _SEQUENCES_IN_LOOPS else first


def _added(collection: Value, rows: Value) -> Value:
    if collection.is_sequence:
        return op.SequenceInsert(collection, rows)
    return op.Concat(collection, rows, axis=0)


def _joined(collection: Value, row_shape: Sequence[Dim]) -> Value:
    if collection.is_sequence:
        return op.ConcatFromSequence(collection, axis=0, shape=[None, *row_shape])
    return collection


def _longest_first(segments: Segments) -> tuple[Value, ...]:
    """The lengths in falling order and whose they are. An added 0 ends them, even with no batch."""
    size = segments.offsets.shape[0]
    lengths = op.Concat(segments.lengths, [0], axis=0, shape=[size])
    return emit("TopK", [lengths, [size]], shapes=[[size], [size]])
