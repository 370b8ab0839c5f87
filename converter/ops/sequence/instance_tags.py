"""Keep the instances of a batch that have one of some tags."""

from paddleops.converter.base.dtypes import FLOAT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.reduction.ranking import searchsorted
from paddleops.converter.ops.sequence._operands import as_vector, only_level, with_count
from paddleops.converter.toolkit import Segments, Value, arange, cast, full, op, unsqueeze
from paddleops.converter.toolkit.sorting import ascending_order, pick, true_positions


@lowers("filter_by_instag", roles={"ins_tag": "tied", "filter_tag": "tied"})
def filter_by_instag(
    ins: Value, ins_tag: Value, filter_tag: Value, *, is_lod: bool, out_val_if_empty: int = 0
) -> tuple[Value, Value, Value]:
    """The kept rows; a weight for each kept instance; and its new start, old start and length."""
    require(ins.rank == 2, f"Ins must have rank 2, not {ins.rank}")
    require(ins_tag.dtype == filter_tag.dtype == INT64, "the tags must be int64")
    rows, width = ins.shape
    instances = only_level(ins, "Ins") if is_lod else Segments(arange(rows + 1), rows)
    message = "Ins_tag must have a sequence for each instance"
    tags = with_count(only_level(ins_tag, "Ins_tag"), instances.count, message)
    hits = _count_in(as_vector(filter_tag, "Filter_tag"), as_vector(ins_tag, "Ins_tag"))
    is_kept = tags.reduce(hits, "add") > 0

    # If nothing is kept, Paddle gives one filled row of weight 0. That is an added last instance.
    is_none = op.Equal(op.ReduceSum(op.Concat(hits, [0], axis=0)), 0)
    kept = true_positions(op.Concat(is_kept, is_none, axis=0))
    lengths = pick(op.Concat(instances.lengths, [1], axis=0), kept)
    result, starts = Segments.from_lengths(lengths), pick(instances.offsets, kept)
    padded = op.Concat(ins, full([1, width], out_val_if_empty, ins.dtype), axis=0)
    out = op.Gather(padded, result.counted_from(starts))

    # Paddle finds the old start by the new one, so an empty instance gets its successor's.
    last_alike = searchsorted(result.starts, result.starts, right=True) - 1
    sources = op.Where(is_none, 1, pick(starts, last_alike), shape=kept.shape)
    index_map = op.Concat(*(unsqueeze(x, 1) for x in (result.starts, sources, lengths)), axis=1)
    weights = unsqueeze(cast(kept < instances.count, FLOAT32), 1)
    each = [arange(kept.shape[0] + 1)]
    return out.with_lod([result.offsets]), weights.with_lod(each), index_map.with_lod(each)


def _count_in(pool: Value, wanted: Value) -> Value:
    """How often each of `wanted` is in the pool."""
    ordered = pick(pool, ascending_order(pool))
    return searchsorted(ordered, wanted, right=True) - searchsorted(ordered, wanted)
