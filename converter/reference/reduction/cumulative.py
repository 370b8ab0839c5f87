"""Running sums, products and extremes along an axis."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64, Array, DType
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.reduction.reductions import to_accumulator


def _running(
    operation: np.ufunc, start: float, x: Array, axis: int, exclusive: bool, reverse: bool
) -> Array:
    step = -1 if reverse else 1
    terms = np.moveaxis(np.atleast_1d(to_accumulator(x)), axis, 0)[::step]
    first = np.full((1, *terms.shape[1:]), start, terms.dtype)
    totals = operation.accumulate(np.concatenate([first, terms]))
    totals = totals[:-1] if exclusive else totals[1:]
    return np.moveaxis(totals[::step], 0, axis).reshape(x.shape).astype(x.dtype)


@computes("cumsum", takes_complex=True)
def cumsum(
    x: Ragged,
    axis: int = -1,
    *,
    flatten: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
) -> Ragged:
    terms = Ragged(x.data.ravel()) if flatten else x
    return Ragged(_running(np.add, 0, terms.data, axis, exclusive, reverse), terms.lod)


@computes("cumprod", keeps_lod="x", takes_complex=True)
def cumprod(x: Array, *, dim: int, exclusive: bool = False, reverse: bool = False) -> Array:
    return _running(np.multiply, 1, x, dim, exclusive, reverse)


@computes("logcumsumexp")
def logcumsumexp(
    x: Array,
    *,
    axis: int = -1,
    flatten: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
) -> Array:
    lowest = float(np.finfo(x.dtype if x.dtype.kind == "f" else FLOAT32).min)
    return _running(np.logaddexp, lowest, x.ravel() if flatten else x, axis, exclusive, reverse)


@computes("cummax", keeps_lod="x")
def cummax(x: Array, *, axis: int = -1, dtype: DType = INT64) -> tuple[Array, Array]:
    return _records(np.maximum, x, axis, dtype)


@computes("cummin", keeps_lod="x")
def cummin(x: Array, *, axis: int = -1, dtype: DType = INT64) -> tuple[Array, Array]:
    return _records(np.minimum, x, axis, dtype)


def _records(better: np.ufunc, x: Array, axis: int, dtype: DType) -> tuple[Array, Array]:
    terms = np.atleast_1d(x)
    best = better.accumulate(terms, axis, dtype=x.dtype)
    places: Array = np.indices(terms.shape, dtype, sparse=True)[axis]
    latest = np.maximum.accumulate(np.where((terms == best) | np.isnan(terms), places, 0), axis)
    return best.reshape(x.shape), latest.reshape(x.shape).astype(dtype)
