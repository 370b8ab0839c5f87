"""The ops that DynamicRNN and IfElse put round their blocks, to regroup a batch.

An item is a sequence of a tensor's outermost LoD level or, where it has no LoD, a row.
"""

from dataclasses import dataclass

from paddleops.converter.base.dtypes import BOOL, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.control.tensor_arrays import appended, concatenated
from paddleops.converter.program.ir import Unassigned
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    cast,
    fail_if,
    full,
    minimum,
    op,
    require_equal,
    reshape,
    slice_axis,
    vector,
)
from paddleops.converter.toolkit.control.flow import repeat
from paddleops.converter.toolkit.control.tensor_array import TensorArray
from paddleops.converter.toolkit.control.tensor_type import TensorType
from paddleops.converter.toolkit.sorting import stable_order

# What ONNX Runtime's SplitToSequence takes. Inserting one by one takes quadratic time.
_SPLITTABLE = ("float32", "float64", "int32", "int64")


@dataclass(frozen=True)
class RankTable:
    """The sequences of one LoD level, longest first."""

    outer_lod: tuple[Value, ...]
    sequences: Segments
    order: Value
    # Step t has an item of each sequence that is longer than t. A last, empty step closes them.
    steps: Segments

    def __str__(self) -> str:
        return "a rank table"


@lowers("lod_rank_table")
def lod_rank_table(x: Value, *, level: int = 0) -> RankTable:
    Segments.of(x)
    require(0 <= level < len(x.lod), f"X has no LoD level {level}")
    sequences = Segments(x.lod[level], _item_count(_from_level(x, level + 1)))
    zeros, ones = full([sequences.longest + 1], 0, INT64), full([sequences.rows], 1, INT64)
    step_sizes = op.ScatterElements(zeros, sequences.positions, ones, reduction="add")
    order = stable_order(-sequences.lengths)
    return RankTable(x.lod[:level], sequences, order, Segments.from_lengths(step_sizes))


@lowers("max_sequence_len")
def max_sequence_len(rank_table: RankTable) -> Value:
    return vector([rank_table.sequences.longest])


@lowers("lod_tensor_to_array", rearranges=True)
def lod_tensor_to_array(x: Value, rank_table: RankTable) -> TensorArray:
    level = len(rank_table.outer_lod)
    require(level < len(x.lod), f"X has no LoD level {level}")
    items, sizes = _from_level(x, level + 1), rank_table.steps.lengths
    sequences = Segments(x.lod[level], _item_count(items))
    starts = op.Gather(sequences.starts, rank_table.order)
    if sequences.offsets != rank_table.sequences.offsets:
        is_short = sequences.lengths < rank_table.sequences.lengths
        starts = fail_if(starts, is_short, "X has shorter sequences than the rank table")
    if not items.lod and x.dtype.name in _SPLITTABLE:
        steps = rank_table.steps
        rows = op.Gather(items, op.Gather(starts, steps.positions) + steps.ids)
        sequence = op.SequenceErase(op.SplitToSequence(rows, sizes))
        return TensorArray(TensorType(x.dtype, (None, *x.shape[1:])), (sequence,), known=None)

    def write(step: Value, array: TensorArray) -> list[TensorArray | None]:
        indices = slice_axis(starts, 0, op.Gather(sizes, step)) + step
        return [None, appended(array, _taken(items, indices))]

    (array,) = repeat(write, [TensorArray()], trips=rank_table.sequences.longest)
    return array


@lowers("array_to_lod_tensor")
def array_to_lod_tensor(x: TensorArray, rank_table: RankTable) -> Value:
    sequences, steps, order = rank_table.sequences, rank_table.steps, rank_table.order
    ranks = op.ScatterElements(order, order, arange(sequences.count))
    indices = op.Gather(steps.offsets, sequences.positions) + sequences.spread(ranks)
    items = concatenated(x)
    message = "the array's elements do not have an item for each sequence of their step"
    taken = _taken(items, require_equal(indices, _item_count(items), sequences.rows, message))
    return taken.with_lod([*rank_table.outer_lod, sequences.offsets, *taken.lod])


@lowers("shrink_rnn_memory")
def shrink_rnn_memory(x: Value, i: Dim, rank_table: RankTable) -> Value:
    """The items of the sequences that reach step i."""
    step = minimum(i, rank_table.sequences.longest)
    return _taken(x, arange(op.Gather(rank_table.steps.lengths, step)))


@lowers("reorder_lod_tensor_by_rank")
def reorder_lod_tensor_by_rank(x: Value, rank_table: RankTable) -> Value:
    message = "X must have an item for each sequence of the rank table"
    count = rank_table.sequences.count
    return _taken(x, require_equal(rank_table.order, _item_count(x), count, message))


@lowers("split_lod_tensor")
def split_lod_tensor(x: Value, mask: Value, *, level: int = 0) -> tuple[Value, Value]:
    items, flags = _from_level(x, level), _flags(mask)
    message = "Mask must have an element for each item of X"
    places = require_equal(arange(flags.shape[0]), _item_count(items), flags.shape[0], message)
    if_true, if_false = (op.Compress(places, side, axis=0) for side in (flags, ~flags))
    return _taken(items, if_true), _taken(items, if_false)


@lowers("merge_lod_tensor")
def merge_lod_tensor(
    x: Value,
    mask: Value,
    in_true: Value | Unassigned,
    in_false: Value | Unassigned,
    *,
    level: int = 0,
) -> Value:
    """A side that no item takes may never have been computed."""
    require(level <= len(x.lod), f"X has no LoD level {level}")
    flags, sides = _flags(mask), TensorArray()
    for side in (in_true, in_false):
        if isinstance(side, Value):
            sides = appended(sides, side)
    trues_so_far = op.CumSum(cast(flags, INT64), 0)
    first_false = _item_count(in_true) if isinstance(in_true, Value) else 0
    indices = op.Where(flags, trues_so_far - 1, arange(flags.shape[0]) - trues_so_far + first_false)
    taken = _taken(concatenated(sides), indices)
    return taken.with_lod([*x.lod[:level], *taken.lod])


def _flags(mask: Value) -> Value:
    return reshape(cast(mask, BOOL), [mask.shape[0]])


def _from_level(x: Value, level: int) -> Value:
    return x.with_lod(x.lod[level:])


def _item_count(x: Value) -> Dim:
    return x.lod[0].shape[0] - 1 if x.lod else x.shape[0]


def _taken(x: Value, indices: Value) -> Value:
    """The items at the indices, each with all its levels of LoD."""
    lod = []
    for offsets in x.lod:
        starts = op.Gather(offsets, indices)
        taken = Segments.from_lengths(op.Gather(offsets, indices + 1) - starts)
        indices = taken.spread(starts) + taken.positions
        lod.append(taken.offsets)
    return op.Gather(x, indices).with_lod(lod)
