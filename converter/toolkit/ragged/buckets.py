"""Step through sequences side by side, in groups of like length, so that padding stays linear."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from paddleops.converter.base.dtypes import INT64, DType
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import constant, op, with_shape
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.control.accumulator import (
    append_rows,
    concat_rows,
    new_accumulator,
)
from paddleops.converter.toolkit.control.flow import branch, loop
from paddleops.converter.toolkit.ragged.segments import Segments
from paddleops.converter.toolkit.shapes import (
    arange,
    cast,
    full,
    maximum,
    reshape,
    slice_axis,
    unsqueeze,
)
from paddleops.converter.toolkit.sorting import flip_rows

# One step in so many may always be padding, which keeps the count of buckets logarithmic.
_SLACK = 32


@dataclass(frozen=True)
class Bucket:
    """At least one sequence and one step."""

    lengths: Value
    longest: Dim
    # The members' part of a tensor that has a row for each sequence.
    select: Callable[[Value], Value]
    # The members' rows of a tensor, as [steps, members, ...]. Any row pads the shorter ones.
    steps: Callable[[Value], Value]


def in_buckets(
    segments: Segments,
    run: Callable[[Bucket], Value],
    row_shape: Sequence[Dim],
    dtype: DType,
    *,
    step_cost: int,
    reverse: bool = False,
    may_be_alone: bool = True,
) -> Value:
    """One result for each row. `run` gives a bucket's, ordered by step and then by member.

    A step costs as much as `step_cost` more members would, so that much padding is worth while.
    With `reverse`, each sequence's steps go from its last row to its first. A caller that has
    a form of its own for a batch of one sequence turns `may_be_alone` off.
    """
    shape = [segments.rows, *row_shape]
    if segments.rows == 0:
        return full(shape, 0, dtype)

    def flat(bucket: Bucket) -> Value:
        return reshape(run(bucket), [bucket.longest * bucket.lengths.shape[0], *row_shape])

    if not current().target.varying_sizes:
        bucket, places = _one_bucket(segments, reverse)
        return op.Gather(flat(bucket), places, shape=shape)

    # What is emitted out here is shared by all the layers over these sequences.
    lengths, order = segments.longest_first
    is_alone = segments.is_alone if may_be_alone else constant(False)

    def next_bucket(_: Value, done: Value, results: Value, places: Value) -> list[Value]:
        steps = op.Gather(lengths, done)
        end = done + _bucket_size(slice_axis(lengths, done, segments.count), steps, step_cost)
        bucket, rows = _bucket_of(segments, slice_axis(order, done, end), steps, reverse)
        results = append_rows(results, flat(bucket))
        return [end, results, append_rows(places, op.Reshape(rows, [-1]))]

    done = cast(is_alone, INT64)
    empty = [new_accumulator(full([0, *row_shape], 0, dtype)), new_accumulator(constant([], INT64))]
    # The Loop is not in the If, since ONNX Runtime packs a node's weights only one graph deep.
    _, results, places = loop(
        next_bucket, [done, *empty], proceed=lambda done, *_: op.Gather(lengths, done) > 0
    )

    def alone() -> list[Value]:
        turned = flip_rows if reverse else _unchanged
        whole = Bucket(
            _first(segments.lengths), segments.rows, _first, lambda x: unsqueeze(turned(x), 1)
        )
        return [turned(flat(whole))]

    def in_order() -> list[Value]:
        rows = concat_rows(places, [])
        # The padding's results all land on one spare place at the end.
        spaces = full([segments.rows + 1], 0, INT64)
        origins = op.ScatterElements(spaces, rows, arange(rows.shape[0]))
        return [op.Gather(concat_rows(results, row_shape), slice_axis(origins, 0, segments.rows))]

    return with_shape(branch(is_alone, alone, in_order)[0], shape)


def _one_bucket(segments: Segments, reverse: bool) -> tuple[Bucket, Value]:
    """All the sequences, padded to the longest, and each row's place among the results."""

    def with_spare(x: Value) -> Value:
        return op.Concat(x, full([1, *x.shape[1:]], 0, x.dtype), axis=0)

    members, longest = maximum(segments.count, 1), maximum(segments.longest, 1)

    def select(per_sequence: Value) -> Value:
        return slice_axis(with_spare(per_sequence), 0, members)

    lengths, rows = _rows_by_step(segments, select, longest, reverse)
    rows = op.Where(rows < 0, segments.rows, rows, shape=[longest, members])
    times = segments.positions
    if reverse:
        times = segments.spread(segments.lengths) - 1 - times
    bucket = Bucket(lengths, longest, select, lambda x: op.Gather(with_spare(x), rows))
    return bucket, times * members + segments.ids


def _unchanged(x: Value) -> Value:
    return x


def _first(per_sequence: Value) -> Value:
    return op.Gather(per_sequence, [0])


def _bucket_size(lengths: Value, longest: Value, step_cost: int) -> Value:
    """How many of these falling lengths go together before their padding outweighs a new bucket."""
    waste = op.CumSum(longest * (_SLACK - 1) - lengths * _SLACK, 0)
    return op.ReduceSum(cast(waste <= longest * (_SLACK * step_cost), INT64), keepdims=0)


def _bucket_of(
    segments: Segments, members: Value, longest: Value, reverse: bool
) -> tuple[Bucket, Value]:
    """The bucket, and its rows as [steps, members], with -1 for padding."""

    def select(per_sequence: Value) -> Value:
        return op.Gather(per_sequence, members)

    lengths, rows = _rows_by_step(segments, select, longest, reverse)
    return Bucket(lengths, longest, select, lambda x: op.Gather(x, rows)), rows


def _rows_by_step(
    segments: Segments, select: Callable[[Value], Value], longest: Dim, reverse: bool
) -> tuple[Value, Value]:
    lengths, times = select(segments.lengths), unsqueeze(arange(longest), 1)
    rows = select(segments.ends) - 1 - times if reverse else select(segments.starts) + times
    return lengths, op.Where(times < lengths, rows, -1)
