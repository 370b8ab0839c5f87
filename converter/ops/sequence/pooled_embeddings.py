"""The embeddings of several feeds, each pooled over its sequences: the slots of a ranking model.

Their arithmetic is tiny, so their cost is the number of nodes, both to run and to load.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, Array
from paddleops.converter.graph.builder import current
from paddleops.converter.ops.nn.embedding import BAD_ID, NO_PADDING
from paddleops.converter.ops.sequence._fast_pooling import SMALL_BATCH
from paddleops.converter.ops.sequence.pooling import PoolType, pool_rows
from paddleops.converter.program.ir import Origin, Weight
from paddleops.converter.toolkit import (
    Segments,
    Value,
    branch,
    cast,
    constant,
    emit,
    maximum,
    op,
    reshape,
    vector,
)
from paddleops.converter.toolkit.checks import check_offsets
from paddleops.converter.toolkit.indices import check_range
from paddleops.converter.toolkit.ragged.joined_offsets import join_offsets
from paddleops.converter.toolkit.shapes import reduce_nonempty

# Up to this many slots are pooled one by one, which pads each only to its own longest sequence.
_FEW_SLOTS = 8
_FIRST_WITH_PART_OF_SHAPE = 15
_REDUCTIONS = {"SUM": "ReduceSum", "AVERAGE": "ReduceMean", "MAX": "ReduceMax"}


@dataclass(frozen=True)
class Table:
    """An embedding table with a row of zeros, which pads a sum."""

    rows: Value
    id_count: int
    zero_row: int

    @classmethod
    def of(cls, weight: Weight, name: str, padding_idx: int) -> "Table":
        """The zeros take the place of the padding id's row, or else follow the last row."""
        count, width = weight.shape
        zero_row = count if padding_idx == NO_PADDING else padding_idx

        def read() -> Array:
            rows, zeros = weight.read(), np.zeros((1, width), weight.dtype)
            return np.concatenate([rows[:zero_row], zeros, rows[zero_row + 1 :]])

        shape = max(count, zero_row + 1), width
        return cls(current().weight(Weight(weight.dtype, shape, read), name), count, zero_row)


@dataclass(frozen=True, eq=False)
class Slot:
    """A feed of one int64 id a row. Neither its ids nor its offsets are checked yet."""

    ids: Value
    offsets: Value
    offsets_name: str
    table: Table
    lookup: Origin


@dataclass(frozen=True)
class Pooling:
    pooltype: PoolType = "AVERAGE"
    pad_value: float = 0

    def of(self, slots: Sequence[Slot]) -> list[Value]:
        """A matrix for each slot. Their ids have one rank, and their tables one width and dtype."""
        if len(slots) > _FEW_SLOTS:
            return self._together(slots)
        if self.pooltype not in _REDUCTIONS:
            return list(map(self._batch, slots))
        return branch(
            _are_single_and_sound(slots),
            lambda: list(map(self._single, slots)),
            lambda: list(map(self._batch, slots)),
        )

    def _single(self, slot: Slot) -> Value:
        rows = op.Gather(slot.table.rows, slot.ids)
        pooled = reduce_nonempty(_REDUCTIONS[self.pooltype], rows, 0, keepdims=slot.ids.rank == 1)
        return reshape(pooled, [1, rows.shape[-1]])

    def _batch(self, slot: Slot) -> Value:
        ids = _checked_ids([slot])
        offsets = check_offsets(slot.offsets, ids.shape[0], slot.offsets_name)
        return self._from_table(slot.table, ids, Segments(offsets, ids.shape[0]))

    def _together(self, slots: Sequence[Slot]) -> list[Value]:
        """One node pools all the slots' sequences, as if they were one batch."""
        runs = [(run[0].table, _checked_ids(run)) for run in _by_table(slots)]
        totals = op.Concat(*map(_row_count, slots), axis=0)
        offsets = [(slot.offsets_name, slot.offsets) for slot in slots]
        if len(runs) == 1:
            ((table, ids),) = runs
            segments, counts = join_offsets(offsets, totals, ids.shape[0])
            pooled = self._from_table(table, ids, segments)
        else:
            rows = op.Concat(*(op.Gather(table.rows, ids) for table, ids in runs), axis=0)
            segments, counts = join_offsets(offsets, totals, rows.shape[0])
            pooled = pool_rows(rows, segments, self.pooltype, self.pad_value)
        shapes = [[None, pooled.shape[1]]] * len(slots)
        return list(emit("Split", [pooled, counts], {"axis": 0}, shapes=shapes))

    def _from_table(self, table: Table, ids: Value, segments: Segments) -> Value:
        if (self.pooltype, self.pad_value) == ("SUM", 0):
            ids, segments = _pad_small_batch(table, ids, segments)
        return pool_rows(op.Gather(table.rows, ids), segments, self.pooltype, self.pad_value)


def _pad_small_batch(table: Table, ids: Value, segments: Segments) -> tuple[Value, Segments]:
    """Sequences of one length are summed in place. Padding the ids spares a copy of their rows."""
    longest = maximum(segments.longest, 1)
    size = segments.count * longest

    def padded() -> list[Value]:
        even = op.Reshape(segments.pad(ids, longest, table.zero_row), [-1])
        return [even, op.Range(0, size + 1, longest)]

    is_small = constant(size <= SMALL_BATCH // table.rows.shape[1])
    new_ids, offsets = branch(is_small, padded, lambda: [ids, segments.offsets])
    return new_ids, Segments(offsets, new_ids.shape[0])


def _are_single_and_sound(slots: Sequence[Slot]) -> Value:
    """Whether each slot is one sequence of good ids, and not empty. That takes one comparison."""
    totals = list(map(_row_count, slots))
    found = [part for slot in slots for part in (op.Shape(slot.offsets), slot.offsets)]
    single = [part for total in totals for part in ([2, 0], total)]  # two offsets: 0, the total
    # Joined in both orders, the two have one length, however many offsets there are.
    given: list[Any] = [*found, *single, op.Min(*totals, [1])]
    wanted: list[Any] = [*single, *found, [1]]
    for run in _by_table(slots):
        given.append(_flat_ids(run))
        wanted.append(op.Clip(given[-1], 0, run[0].table.id_count - 1))
    agree = op.Equal(op.Concat(*given, axis=0), op.Concat(*wanted, axis=0))
    return reduce_nonempty("ReduceMin", cast(agree, FLOAT32), 0)


def _by_table(slots: Sequence[Slot]) -> list[list[Slot]]:
    return [list(run) for _, run in groupby(slots, lambda slot: slot.table)]


def _flat_ids(slots: Sequence[Slot]) -> Value:
    return op.Reshape(op.Concat(*(slot.ids for slot in slots), axis=0), [-1])


def _checked_ids(slots: Sequence[Slot]) -> Value:
    graph = current()
    outer, graph.origin = graph.origin, slots[0].lookup
    ids = check_range(_flat_ids(slots), slots[0].table.id_count, BAD_ID)
    graph.origin = outer
    return ids


def _row_count(slot: Slot) -> Value:
    """As a vector of one element."""
    if current().opset >= _FIRST_WITH_PART_OF_SHAPE:
        return op.Shape(slot.ids, end=1)
    return vector(slot.ids.shape[:1])
