"""Rows that a Loop adds to, in amounts that differ from step to step."""

from collections.abc import Sequence

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Dim, Value

_SEQUENCES_IN_LOOPS = 13


def appending_is_cheap() -> bool:
    """Whether a Loop can carry a sequence. A plain tensor is copied each time that it grows."""
    return current().target.sequences and current().opset >= _SEQUENCES_IN_LOOPS


def new_accumulator(first: Value) -> Value:
    return op.SequenceConstruct(first) if appending_is_cheap() else first


def append_rows(earlier: Value, rows: Value) -> Value:
    if earlier.is_sequence:
        return op.SequenceInsert(earlier, rows)
    return op.Concat(earlier, rows, axis=0)


def concat_rows(rows: Value, row_shape: Sequence[Dim]) -> Value:
    if rows.is_sequence:
        return op.ConcatFromSequence(rows, axis=0, shape=[None, *row_shape])
    return rows
