"""The largest and smallest elements, and sorting. Equal elements keep their order; NaN is last."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import INT32, INT64, Array, DType, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.reduction.reductions import axes_of


def _arg_extreme(
    find: Callable[..., Any],
    worst: float,
    x: Array,
    axis: int,
    *,
    keepdims: bool = False,
    flatten: bool = False,
    dtype: DType | None = None,
) -> Array:
    numbers = np.where(np.isnan(x), worst, x) if is_float(x.dtype) else x
    along = None if flatten or x.ndim == 0 else axis
    return np.asarray(find(numbers, along, keepdims=keepdims)).astype(dtype or INT64)


computes("argmax")(partial(_arg_extreme, np.argmax, -np.inf))
computes("argmin")(partial(_arg_extreme, np.argmin, np.inf))


def _order(x: Array, axis: int, descending: bool) -> Array:
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


@computes("topk")
def topk(
    x: Ragged, k: int = 1, *, axis: int = -1, largest: bool = True, sorted: bool = True
) -> tuple[Ragged, Ragged]:
    if x.data.ndim == 0:
        return x, Ragged(np.array(0, INT64))
    require(0 <= k <= x.data.shape[axis], f"k is {k}, and the axis has {x.data.shape[axis]}")
    indices = np.take(_order(x.data, axis, largest), np.arange(k), axis).astype(INT64)
    lod = x.lod if axis % x.data.ndim else ()
    return Ragged(np.take_along_axis(x.data, indices, axis), lod), Ragged(indices, lod)


@computes("argsort")
def argsort(
    x: Ragged, *, axis: int = -1, descending: bool = False, stable: bool = False
) -> tuple[Ragged, ...]:
    parts = topk(x, np.atleast_1d(x.data).shape[axis], axis=axis, largest=descending)
    return tuple(Ragged(part.data, x.lod) for part in parts)


def _picked(x: Array, indices: Array, axis: int, keepdim: bool) -> tuple[Array, ...]:
    parts = np.take_along_axis(np.atleast_1d(x), indices, axis), indices.astype(INT64)
    return tuple(part if keepdim and x.ndim else part.squeeze(axis) for part in parts)


@computes("kthvalue")
def kthvalue(x: Array, *, k: int = 1, axis: int = -1, keepdim: bool = False) -> tuple[Array, ...]:
    require(k >= 1, "k must be at least 1")
    return _picked(x, np.take(_order(np.atleast_1d(x), axis, False), [k - 1], axis), axis, keepdim)


@computes("mode")
def mode(x: Array, *, axis: int = -1, keepdim: bool = False) -> tuple[Array, ...]:
    def last_of_commonest(row: Array) -> Array:
        _, from_end, counts = np.unique(
            row[::-1], return_index=True, return_counts=True, equal_nan=False
        )
        return len(row) - 1 - from_end[[counts.argmax()]]

    return _picked(x, np.apply_along_axis(last_of_commonest, axis, np.atleast_1d(x)), axis, keepdim)


@computes("median")
def median(
    x: Array, *, axis: Sequence[int] = (), keepdim: bool = True, mode: Literal["avg", "min"] = "avg"
) -> tuple[Array, Array | None]:
    axes = sorted(each % x.ndim for each in axes_of(x, axis))
    if mode == "avg":
        return np.median(x, tuple(axes), keepdims=keepdim).astype(x.dtype), None
    moved = np.moveaxis(x, axes, range(-len(axes), 0))
    rows = moved.reshape(*moved.shape[: x.ndim - len(axes)], -1)
    middle = _order(rows, -1, False)[..., (rows.shape[-1] - 1) // 2]
    place = np.where(np.isnan(rows).any(-1), np.isnan(rows).argmax(-1), middle)
    values, indices = _picked(rows, place[..., None], -1, keepdim=False)
    restored = axes if keepdim else []
    return np.expand_dims(values, restored), np.expand_dims(indices, restored)


@computes("nanmedian")
def nanmedian(
    x: Array, *, axis: Sequence[int] = (), keepdim: bool = True, mode: Literal["avg", "min"] = "avg"
) -> tuple[Array, Array | None]:
    axes = sorted(each % x.ndim for each in axes_of(x, axis))
    moved = np.moveaxis(x, axes, range(-len(axes), 0))
    shape = moved.shape[: x.ndim - len(axes)]
    values, places = np.empty(shape, x.dtype), np.full(shape, -1, INT64)
    for at in np.ndindex(shape):
        row = moved[at].ravel()
        ranked = sorted(np.flatnonzero(~np.isnan(row)).tolist(), key=row.item)
        if ranked:
            places[at] = ranked[(len(ranked) - 1) // 2]
        values[at] = np.median(row[ranked]) if ranked and mode == "avg" else row[places[at]]
    restored = axes if keepdim else []
    values, places = np.expand_dims(values, restored), np.expand_dims(places, restored)
    return values, places if mode == "min" else None


@computes("searchsorted")
def searchsorted(
    sorted_sequence: Array, values: Array, *, out_int32: bool = False, right: bool = False
) -> Array:
    falls = sorted_sequence[..., 1:] < sorted_sequence[..., :-1]
    require(not falls.any(), "the sequence to search is not sorted")
    fits = sorted_sequence.ndim == 1 or sorted_sequence.shape[:-1] == values.shape[:-1]
    require(fits, "the sorted sequence and the values must agree in all sizes but the last")
    places = np.empty(values.shape, INT32 if out_int32 else INT64)
    for row in np.ndindex(sorted_sequence.shape[:-1]):
        places[row] = np.searchsorted(
            sorted_sequence[row], values[row], "right" if right else "left"
        )
    places[~np.isfinite(values)] = sorted_sequence.shape[-1]
    return places
