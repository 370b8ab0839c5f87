"""Equal elements gathered into groups: distinct values, counts, and pooling by group."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT64, Array, DType, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape

Pooling = Literal["SUM", "MEAN", "MAX", "MIN"]
_POOLS: dict[Pooling, Callable[..., Any]] = {
    "SUM": np.sum,
    "MEAN": np.mean,
    # A NaN stays if it is the first of its group. A later one is skipped.
    "MAX": lambda rows, axis: np.maximum(rows[0], np.fmax.reduce(rows, axis)),
    "MIN": lambda rows, axis: np.minimum(rows[0], np.fmin.reduce(rows, axis)),
}


@computes("unique")
def unique(
    x: Array,
    *,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Sequence[int] = (),
    dtype: DType = INT64,
    is_sorted: bool = True,
) -> tuple[Array, ...]:
    x, along = _items(x, axis)
    items = np.moveaxis(x, along, 0)
    has_nan = (items != items).any(tuple(range(1, x.ndim)))
    # An item with a NaN equals no other, and sorts last.
    keys = np.arange(len(items)) + len(items)
    _, ranks = np.unique(items[~has_nan], return_inverse=True, axis=0 if x.ndim > 1 else None)
    keys[~has_nan] = ranks.ravel()
    _, firsts, groups, counts = np.unique(keys, True, True, True)
    order = np.arange(len(firsts)) if is_sorted else np.argsort(firsts)
    places = firsts[order], np.argsort(order)[groups.ravel()], counts[order]
    return np.take(x, firsts[order], along), *(each.astype(dtype) for each in places)


@computes("unique_consecutive")
def unique_consecutive(
    x: Array,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Sequence[int] = (),
    dtype: DType = INT64,
) -> tuple[Array, Array, Array]:
    x, along = _items(x, axis)
    items = np.moveaxis(x, along, 0)
    is_first = np.ones(len(items), bool)
    is_first[1:] = (items[1:] != items[:-1]).any(tuple(range(1, x.ndim)))
    counts = np.diff(np.flatnonzero(is_first), append=len(items))
    groups = np.repeat(np.arange(len(counts)), counts)
    return np.compress(is_first, x, along), groups.astype(dtype), counts.astype(dtype)


def _items(x: Array, axis: Sequence[int]) -> tuple[Array, int]:
    return (x, axis[0]) if axis and x.ndim else (x.ravel(), 0)


@computes("bincount")
def bincount(x: Array, weights: Array | None, minlength: int = 0) -> Array:
    require(minlength >= 0, "minlength must not be negative")
    if weights is not None:
        require_shape(weights, x.shape, "Weights")
    dtype = INT64 if weights is None else FLOAT32 if weights.dtype == FLOAT32 else FLOAT64
    return np.bincount(x, weights, minlength).astype(dtype)


@computes("histogram")
def histogram(
    input: Array,
    weight: Array | None,
    *,
    bins: int = 100,
    min: float = 0,
    max: float = 0,
    density: bool = False,
) -> Array:
    low, high = np.array([min, max]).astype(input.dtype)
    if low == high and input.size:
        require(np.isfinite(input).all(), "the range of the input is not finite")
        low, high = input.min(), input.max()
    if low == high:
        low, high = low - 1, high + 1
    inside = (low <= input) & (input <= high)
    offsets = input[inside] - low
    if is_integer(input.dtype):
        places = offsets.astype(INT64) * bins // (high - low)
    else:
        places = (offsets * bins / (high - low)).astype(INT64)
    weights = None if weight is None else weight[inside]
    totals = np.bincount(np.minimum(places, bins - 1), weights, bins)
    if density:
        totals = totals / totals.sum() / ((high - low) / bins)
    return totals.astype(INT64 if weight is None and not density else FLOAT32)


@computes("segment_pool")
def segment_pool(x: Array, segment_ids: Array, *, pooltype: Pooling = "SUM") -> Array:
    ids = segment_ids.ravel()
    require((np.diff(ids) >= 0).all(), "the segment ids must be sorted")
    return pool_groups(x, ids, ids.max(initial=-1) + 1, pooltype)


def pool_groups(x: Array, ids: Array, count: int, pooling: Pooling) -> Array:
    require((ids >= 0).all(), "an id is negative")
    require(len(ids) == len(x), "each row must have one id")
    order = np.argsort(ids, kind="stable")
    groups, starts = np.unique(ids[order], return_index=True)
    pooled = np.zeros((count, *x.shape[1:]), x.dtype)
    for group, rows in zip(groups, np.split(x[order], starts[1:]), strict=False):
        pooled[group] = _POOLS[pooling](rows, axis=0)
    return pooled
