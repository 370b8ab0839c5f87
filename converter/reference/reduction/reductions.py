"""Sums, means, products, extremes and truth over axes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import BOOL, FLOAT64, INT32, INT64, Array, DType, is_float
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged


def axes_of(x: Array, axis: Sequence[int]) -> tuple[int, ...]:
    """To name no axis is to name all. A 0-D tensor has none, whatever is named."""
    return tuple(axis) if axis and x.ndim else tuple(range(x.ndim))


def to_accumulator(x: Array) -> Array:
    return x.astype(FLOAT64) if is_float(x.dtype) else x


def _over(
    function: Callable[..., Any], x: Ragged, axis: Sequence[int], keepdim: bool, dtype: DType
) -> Ragged:
    axes = axes_of(x.data, axis)
    result = np.asarray(function(to_accumulator(x.data), axis=axes, keepdims=keepdim)).astype(dtype)
    return Ragged(result, () if {0, -x.data.ndim} & set(axes) else x.lod)


@computes("sum", takes_complex=True)
def sum_(
    x: Ragged,
    axis: Sequence[int] = (),
    *,
    dtype: DType | None = None,
    keepdim: bool = False,
    widen: bool = True,
) -> Ragged:
    dtype = dtype or (INT64 if widen and x.data.dtype in (BOOL, INT32) else x.data.dtype)
    return _over(np.sum, Ragged(x.data.astype(dtype), x.lod), axis, keepdim, dtype)


@computes("mean", "mean_all", takes_complex=True)
def mean(x: Ragged, axis: Sequence[int] = (), *, keepdim: bool = False) -> Ragged:
    def average(data: Array, **where: Any) -> Any:
        total, count = data.sum(**where), np.prod([data.shape[i] for i in where["axis"]], dtype=int)
        return (total - np.fmod(total, count)) // count if data.dtype.kind == "i" else total / count

    return _over(average, x, axis, keepdim, x.data.dtype)


@computes("prod", takes_complex=True)
def prod(
    x: Ragged, axis: Sequence[int] = (), *, keepdim: bool = False, reduce_all: bool = False
) -> Ragged:
    return _over(np.prod, x, () if reduce_all else axis, keepdim, x.data.dtype)


def _extreme(
    is_max: bool,
    x: Ragged,
    axis: Sequence[int] = (),
    *,
    keepdim: bool = False,
    keep_nan: bool = True,
    allow_empty: bool = False,
) -> Ragged:
    with_nan, without_nan = (np.maximum, np.fmax) if is_max else (np.minimum, np.fmin)
    start = {"initial": _limits(x.data.dtype)[0 if is_max else 1]} if allow_empty else {}
    reduce = partial((with_nan if keep_nan else without_nan).reduce, **start)
    return _over(reduce, x, axis, keepdim, x.data.dtype)


max_ = computes("max", "amax")(partial(_extreme, True))
computes("min", "amin")(partial(_extreme, False))


def _limits(dtype: DType) -> tuple[float, float]:
    if is_float(dtype):
        return -np.inf, np.inf
    return (False, True) if dtype == BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)


@computes("logsumexp")
def logsumexp(
    x: Array, *, axis: Sequence[int] = (), keepdim: bool = False, reduce_all: bool = False
) -> Array:
    axes = axes_of(x, () if reduce_all else axis)
    result = np.logaddexp.reduce(to_accumulator(x), axes)
    result = np.expand_dims(result, axes if keepdim else ())
    return np.where(np.isinf(result), np.nan, result).astype(x.dtype)


@computes("any", takes_complex=True)
def any_(x: Ragged, axis: Sequence[int] = (), *, keepdim: bool = False) -> Ragged:
    return _over(np.any, x, axis, keepdim, BOOL)


@computes("all", takes_complex=True)
def all_(x: Ragged, axis: Sequence[int] = (), *, keepdim: bool = False) -> Ragged:
    return _over(np.all, x, axis, keepdim, BOOL)
