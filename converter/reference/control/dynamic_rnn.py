"""The ops that DynamicRNN and IfElse put round their blocks, to regroup a batch.

An item is a sequence of a tensor's outermost LoD level or, where it has no LoD, a row.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.program.ir import Unassigned
from paddleops.converter.reference import computes
from paddleops.converter.reference.control.tensor_arrays import TensorArray
from paddleops.converter.reference.ragged import Ragged, offsets_of


@dataclass(frozen=True)
class RankTable:
    lod: tuple[Array, ...]  # down to the level that is ranked
    lengths: Array
    order: Array

    def reaching(self, step: int) -> Array:
        """The sequences that have an item at the step, longest first."""
        return self.order[: np.count_nonzero(self.lengths > step)]

    def __str__(self) -> str:
        return "a rank table"


@computes("lod_rank_table")
def lod_rank_table(x: Ragged, *, level: int = 0) -> RankTable:
    require(0 <= level < len(x.lod), f"X has no LoD level {level}")
    lengths = np.diff(x.lod[level])
    return RankTable(x.lod[: level + 1], lengths, np.argsort(-lengths, kind="stable"))


@computes("max_sequence_len")
def max_sequence_len(rank_table: RankTable) -> Array:
    return rank_table.lengths.max(initial=0, keepdims=True)


@computes("lod_tensor_to_array")
def lod_tensor_to_array(x: Ragged, rank_table: RankTable) -> TensorArray:
    level = len(rank_table.lod) - 1
    require(level < len(x.lod), f"X has no LoD level {level}")
    sequences = [_items(sequence, 1) for sequence in _items(x, level)]
    like = Ragged(x.data, x.lod[level + 1 :])
    return TensorArray(
        tuple(
            _joined([sequences[index][step] for index in rank_table.reaching(step)], like)
            for step in range(rank_table.lengths.max(initial=0))
        )
    )


@computes("array_to_lod_tensor")
def array_to_lod_tensor(x: TensorArray, rank_table: RankTable) -> Ragged:
    sequences: list[list[Ragged]] = [[] for _ in rank_table.lengths]
    for step, element in enumerate(x.elements):
        for index, item in zip(rank_table.reaching(step), _items(element), strict=True):
            sequences[index].append(item)
    joined = _joined([item for sequence in sequences for item in sequence], x.at(0))
    return Ragged(joined.data, (*rank_table.lod, *joined.lod))


@computes("shrink_rnn_memory")
def shrink_rnn_memory(x: Ragged, i: int, rank_table: RankTable) -> Ragged:
    return _span(x, 0, len(rank_table.reaching(i)))


@computes("reorder_lod_tensor_by_rank")
def reorder_lod_tensor_by_rank(x: Ragged, rank_table: RankTable) -> Ragged:
    items = _items(x)
    require(
        len(items) == len(rank_table.order),
        "X must have an item for each sequence of the rank table",
    )
    return _joined([items[index] for index in rank_table.order], x)


@computes("split_lod_tensor")
def split_lod_tensor(x: Ragged, mask: Array, *, level: int = 0) -> tuple[Ragged, Ragged]:
    items, like = _items(x, level), Ragged(x.data, x.lod[level:])
    require(len(items) == mask.size, "Mask must have an element for each item of X")
    if_true = [item for item, flag in zip(items, mask.flat, strict=True) if flag]
    if_false = [item for item, flag in zip(items, mask.flat, strict=True) if not flag]
    return _joined(if_true, like), _joined(if_false, like)


@computes("merge_lod_tensor")
def merge_lod_tensor(
    x: Ragged,
    mask: Array,
    in_true: Ragged | Unassigned,
    in_false: Ragged | Unassigned,
    *,
    level: int = 0,
) -> Ragged:
    sides = {False: in_false, True: in_true}
    computed = {flag: side for flag, side in sides.items() if isinstance(side, Ragged)}
    require(computed, "neither InTrue nor InFalse has been computed")
    waiting = {flag: iter(_items(side)) for flag, side in computed.items()}
    like, *_ = computed.values()
    merged = _joined([next(waiting[bool(flag)]) for flag in mask.flat], like)
    return Ragged(merged.data, (*x.lod[:level], *merged.lod))


def _span(x: Ragged, start: int, end: int) -> Ragged:
    """The items from `start` up to `end`."""
    lod = []
    for offsets in x.lod:
        lod.append(offsets[start : end + 1] - offsets[start])
        start, end = offsets[start], offsets[end]
    require(end <= len(x.data), f"X has {len(x.data)} rows, and {end} are needed")
    return Ragged(x.data[start:end], tuple(lod))


def _items(x: Ragged, level: int = 0) -> list[Ragged]:
    x = Ragged(x.data, x.lod[level:])
    count = len(x.lod[0]) - 1 if x.lod else len(x.data)
    return [_span(x, index, index + 1) for index in range(count)]


def _joined(items: Sequence[Ragged], like: Ragged) -> Ragged:
    lod = tuple(
        offsets_of([length for item in items for length in np.diff(item.lod[level])])
        for level in range(len(like.lod))
    )
    return Ragged(np.concatenate([like.data[:0], *(item.data for item in items)]), lod)
