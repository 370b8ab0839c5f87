"""Equal elements gathered into groups: distinct values, counts, and pooling by group."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import (
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    DType,
    is_float,
    is_integer,
)
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    as_rows,
    axis_of,
    cast,
    emit,
    fail_if,
    full,
    maximum,
    move_axis,
    op,
    require_equal,
    reshape,
    slice_axis,
    unsqueeze,
    with_shape,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.prefix_scan import shift_right
from paddleops.converter.toolkit.ragged.segments import Reduction

Pooling = Literal["SUM", "MEAN", "MAX", "MIN"]
_REDUCTIONS: dict[Pooling, Reduction] = {"SUM": "add", "MEAN": "add", "MAX": "max", "MIN": "min"}


@lowers("unique")
def unique(
    x: Value,
    *,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Sequence[int] = (),
    dtype: DType = INT64,
    is_sorted: bool = True,
) -> tuple[Value, ...]:
    """The values, their first places, each element's group, and the counts."""
    x, along = _items(x, axis)
    if not is_float(x.dtype):
        values, *places = _distinct(x, along, is_sorted)
    else:
        # ONNX's Unique cannot order NaN. An item with one equals no other, and sorts last.
        is_nan, count = op.IsNaN(x), x.shape[along]
        nans = op.ReduceSum(as_rows(move_axis(cast(is_nan, FLOAT32), along, 0)), [1], keepdims=0)
        groups = _distinct(op.Where(is_nan, 0, x), along, True)[2]
        _, *places = _distinct(op.Where(nans > 0, arange(count) + count, groups), 0, is_sorted)
        values = op.Gather(x, places[0], axis=along)
    return values, *(cast(each, dtype) for each in places)


def _distinct(x: Value, axis: int, is_sorted: bool) -> tuple[Value, ...]:
    shape = [None if each == axis else size for each, size in enumerate(x.shape)]
    attributes = {"axis": axis if x.rank > 1 else None, "sorted": int(is_sorted)}
    return emit("Unique", [x], attributes, shapes=[shape, [None], [x.shape[axis]], [None]])


@lowers("unique_consecutive")
def unique_consecutive(
    x: Value,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Sequence[int] = (),
    dtype: DType = INT64,
) -> tuple[Value, Value, Value]:
    x, along = _items(x, axis)
    rows = as_rows(move_axis(x, along, 0))
    changes = op.ReduceSum(
        cast(~op.Equal(rows, shift_right(rows, 0, 1, 0)), INT32), [1], keepdims=0
    )
    is_first = (changes > 0) | op.Equal(arange(rows.shape[0]), 0)
    groups = op.CumSum(cast(is_first, INT64), 0) - 1
    starts = op.Squeeze(op.NonZero(is_first), [0])
    counts = group_totals(groups, None, starts.shape[0])
    return op.Gather(x, starts, axis=along), cast(groups, dtype), cast(counts, dtype)


def _items(x: Value, axis: Sequence[int]) -> tuple[Value, int]:
    require(len(axis) <= 1, f"it takes one axis, not {len(axis)}")
    return (x, axis_of(axis[0], x.rank)) if axis and x.rank else (reshape(x, [-1]), 0)


def group_totals(ids: Value, weights: Value | None, count: Dim) -> Value:
    """For each of `count` groups, the sum of its members' weights, or else their number."""
    weights = full(ids.shape, 1, INT64) if weights is None else weights
    return op.ScatterElements(full([count], 0, weights.dtype), ids, weights, reduction="add")


def _group_ids(ids: Value, name: str) -> Value:
    require(is_integer(ids.dtype), f"{name} must be integers, not {ids.dtype}")
    ids = cast(reshape(ids, [-1]), INT64)
    return fail_if(ids, ids < 0, f"{name} must not be negative")


def _count_of(ids: Value) -> Value:
    return op.ReduceMax(op.Concat(ids, [-1], axis=0), keepdims=0) + 1


@lowers("bincount")
def bincount(x: Value, weights: Value | None, minlength: Dim = 0) -> Value:
    require(x.rank == 1, f"X must have rank 1, not {x.rank}")
    ids = _group_ids(x, "the elements of X")
    ids = fail_if(ids, minlength < 0, "minlength must not be negative")
    if weights is not None:
        weights = require_shape(weights, x.shape, "Weights")
        weights = weights if weights.dtype == FLOAT32 else cast(weights, FLOAT64)
    return group_totals(ids, weights, maximum(_count_of(ids), minlength))


@lowers("histogram")
def histogram(
    input: Value,
    weight: Value | None,
    *,
    bins: int = 100,
    min: float = 0,
    max: float = 0,
    density: bool = False,
) -> Value:
    require(bins >= 1, f"bins must be at least 1, not {bins}")
    require(min <= max, f"min, {min}, must not be above max, {max}")
    x = reshape(input, [-1])
    low, high = cast(min, x.dtype), cast(max, x.dtype)
    if low.constant == high.constant:
        low, high = op.ReduceMin(x, keepdims=0), op.ReduceMax(x, keepdims=0)
        if is_float(x.dtype):
            x = fail_if(x, ~(op.Abs(x) < np.inf), "the range of the input is not finite")
        margin = cast(op.Equal(low, high), x.dtype)
        low, high = low - margin, high + margin
    wide = INT64 if is_integer(x.dtype) else x.dtype
    places = cast(cast(x - low, wide) * bins / cast(high - low, wide), INT64)
    places = op.Where(places < bins, places, bins - 1)
    # One more bin takes what is out of range.
    places = op.Where((x >= low) & (x <= high), places, bins)
    weight = None if weight is None else require_shape(weight, input.shape, "Weight")
    weights = None if weight is None else cast(reshape(weight, [-1]), FLOAT32)
    totals = slice_axis(group_totals(places, weights, bins + 1), 0, bins)
    if not density:
        return totals
    totals = cast(totals, FLOAT32)
    return totals * (bins / cast(high - low, FLOAT32) / op.ReduceSum(totals, keepdims=0))


@lowers("segment_pool")
def segment_pool(x: Value, segment_ids: Value, *, pooltype: Pooling = "SUM") -> Value:
    ids = _group_ids(segment_ids, "the segment ids")
    ids = fail_if(ids, ids < shift_right(ids, 0, 1, 0), "the segment ids must be sorted")
    ids = require_equal(ids, ids.shape[0], x.shape[0], "each row of X must have one segment id")
    return pool_groups(x, ids, _count_of(ids), pooltype)


def pool_groups(x: Value, sorted_ids: Value, count: Dim, pooling: Pooling) -> Value:
    """One row for each group, which is zeros for a group with no members."""
    lengths = group_totals(sorted_ids, None, count)
    segments = Segments.from_lengths(lengths, x.shape[0])
    pooled = with_shape(segments.reduce(x, _REDUCTIONS[pooling]), [count, *x.shape[1:]])
    lengths = unsqueeze(lengths, *range(1, x.rank))
    if pooling == "MEAN":
        return pooled / cast(op.Where(lengths > 0, lengths, 1), x.dtype)
    return pooled if pooling == "SUM" else op.Where(lengths > 0, pooled, 0)
