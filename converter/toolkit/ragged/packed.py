"""Step through sequences with no padding: longest first, in a batch that shrinks as they end."""

from collections.abc import Callable

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.control.accumulator import (
    append_rows,
    concat_rows,
    new_accumulator,
)
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.ragged.segments import Segments
from paddleops.converter.toolkit.shapes import arange, full, slice_axis, unsqueeze

# Appending takes time in the number of steps so far.
MOST_STEPS = 512


def over_time(
    segments: Segments,
    step: Callable[[Value, Value], Value],
    x: Value,
    initial: Value,
    *,
    reverse: bool = False,
) -> Value:
    """The state at each row of a matrix, from `state = step(rows, state)`.

    There must be a row, and a row of `initial` for each sequence. With `reverse`, each sequence's
    steps go from its last row to its first.
    """
    lengths, order = (slice_axis(each, 0, segments.count) for each in segments.longest_first)
    longest, size = op.Gather(lengths, 0), initial.shape[1]
    zeros, ones = full([longest + 1], 0, INT64), full([segments.count], 1, INT64)
    ending = op.ScatterElements(zeros, lengths, ones, reduction="add")
    batch_sizes = segments.count - op.CumSum(slice_axis(ending, 0, longest), 0)
    steps = Segments.from_lengths(batch_sizes, segments.rows)
    owners = op.GatherElements(order, steps.positions)
    if reverse:
        rows = op.GatherElements(segments.ends, owners) - 1 - steps.ids
    else:
        rows = op.GatherElements(segments.starts, owners) + steps.ids
    # As columns, so that a step's look-up gives what Slice takes.
    starts, ends, counts = (unsqueeze(v, 1) for v in (steps.starts, steps.ends, batch_sizes))

    def advance(time: Value, state: Value, results: Value) -> list[Value]:
        current = op.Slice(rows, op.Gather(starts, time), op.Gather(ends, time), shape=[None])
        shape = [current.shape[0], size]
        state = op.Slice(state, [0], op.Gather(counts, time), shape=shape)
        state = step(op.Gather(x, current), state)
        return [state, append_rows(results, state)]

    empty = new_accumulator(full([0, size], 0, initial.dtype))
    nonempty = slice_axis(order, 0, op.Gather(batch_sizes, 0))
    _, results = loop(advance, [op.Gather(initial, nonempty), empty], trips=longest)
    places = op.ScatterElements(rows, rows, arange(segments.rows))
    return op.Gather(concat_rows(results, [size]), places)
