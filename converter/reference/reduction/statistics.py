"""Variances, sums that skip NaN or undo a broadcast, and extremes with their places."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from paddleops.converter.base.dtypes import BOOL, FLOAT64, INT32, INT64, Array, DType
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_fills
from paddleops.converter.reference.reduction.reductions import axes_of, to_accumulator


def _dispersion(
    takes_root: bool,
    x: Array,
    *,
    axis: Sequence[int] = (),
    keepdim: bool = False,
    unbiased: bool = True,
    correction: float = 1,
) -> Array:
    axes = axes_of(x, axis)
    count = np.prod([x.shape[each] for each in axes])
    deviations = x - x.sum(axes, FLOAT64, keepdims=True) / count
    variance = np.square(deviations).sum(axes, keepdims=keepdim) / max(count - correction, 0)
    return np.asarray(np.sqrt(variance) if takes_root else variance).astype(x.dtype)


computes("var")(partial(_dispersion, False))
computes("std")(partial(_dispersion, True))


@computes("variance")
def variance(x: Array, *, axis: Sequence[int] = (), keepdim: bool = False) -> Array:
    return _dispersion(False, x, axis=axis, keepdim=keepdim, correction=0)


@computes("reduce_as", takes_complex=True)
def reduce_as(x: Array, target: Array) -> Array:
    require(target.ndim <= x.ndim, "the target has more axes than x")
    require_fills(target.shape, x.shape)
    padded = (1,) * (x.ndim - target.ndim) + target.shape
    axes = tuple(axis for axis, size in enumerate(padded) if size == 1)
    dtype = INT64 if x.dtype in (BOOL, INT32) else x.dtype
    return np.asarray(to_accumulator(x).sum(axes), dtype).reshape(target.shape)


@computes("nansum")
def nansum(
    x: Array, axis: Sequence[int] = (), *, dtype: DType | None = None, keepdim: bool = False
) -> Array:
    dtype = dtype or (INT64 if x.dtype in (BOOL, INT32) else x.dtype)
    terms = np.where(np.isnan(x), 0, x).astype(dtype)
    return np.asarray(to_accumulator(terms).sum(axes_of(x, axis), keepdims=keepdim)).astype(dtype)


@computes("max_with_index")
def max_with_index(
    x: Array, dim: int, *, keepdim: bool = False, flatten: bool = False
) -> tuple[Array, Array]:
    require(not flatten, "flatten is not supported")
    return x.max(dim, keepdims=keepdim), x.argmax(dim, keepdims=keepdim).astype(INT64)


@computes("min_with_index")
def min_with_index(
    x: Array, dim: int, *, keepdim: bool = False, flatten: bool = False
) -> tuple[Array, Array]:
    require(not flatten, "flatten is not supported")
    return x.min(dim, keepdims=keepdim), x.argmin(dim, keepdims=keepdim).astype(INT64)
