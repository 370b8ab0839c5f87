"""Norms of vectors, and what is scaled or compared by them."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.reduction.reductions import axes_of, sum_, to_accumulator


def _norm(x: Array, order: float, axes: tuple[int, ...], keepdim: bool) -> Array:
    sizes = np.abs(to_accumulator(x))
    if order == 0:
        result = np.count_nonzero(sizes, axes, keepdims=keepdim)
    elif np.isinf(order):
        result = (np.max if order > 0 else np.min)(sizes, axes, keepdims=keepdim)
    else:
        result = np.sum(sizes**order, axes, keepdims=keepdim) ** (1 / order)
    return np.asarray(result).astype(x.real.dtype)


@computes("p_norm")
def p_norm(
    x: Array,
    *,
    porder: float = 2,
    axis: int = -1,
    epsilon: float = 1e-12,
    keepdim: bool = False,
    asvector: bool = False,
) -> Array:
    return _norm(x, porder, axes_of(x, () if asvector else [axis]), keepdim)


@computes("frobenius_norm")
def frobenius_norm(
    x: Ragged, axis: Sequence[int] = (), *, keep_dim: bool = False, reduce_all: bool = False
) -> Ragged:
    squares = Ragged(np.square(to_accumulator(x.data)), x.lod)
    total = sum_(squares, () if reduce_all else axis, keepdim=keep_dim)
    return Ragged(np.asarray(np.sqrt(total.data), x.data.dtype), total.lod)


@computes("dist")
def dist(x: Array, y: Array, *, p: float = 2) -> Array:
    return p_norm(np.asarray(x - y), porder=p, asvector=True)


@computes("norm")
def norm(x: Array, *, axis: int, epsilon: float = 1e-10) -> tuple[Array, Array]:
    length = np.sqrt(np.square(to_accumulator(x)).sum(axis, keepdims=True) + epsilon).astype(
        x.dtype
    )
    return x / length, length


@computes("renorm", keeps_lod="x")
def renorm(x: Array, *, p: float, axis: int, max_norm: float) -> Array:
    length = _norm(x, p, tuple(np.delete(np.arange(x.ndim), axis)), keepdim=True)
    return np.where(length > max_norm, x / length * max_norm, x).astype(x.dtype)


@computes("cos_sim", keeps_lod="x")
def cos_sim(x: Array, y: Array) -> tuple[Array, Array, Array]:
    axes = tuple(range(1, x.ndim))
    x_norm, y_norm = (_norm(each, 2, axes, keepdim=False)[:, None] for each in (x, y))
    return (x * y).sum(axes)[:, None] / x_norm / y_norm, x_norm, y_norm


@computes("l1_norm")
def l1_norm(x: Array) -> Array:
    return np.asarray(np.abs(x).sum(dtype=np.float64), x.dtype)


@computes("squared_l2_norm")
def squared_l2_norm(x: Array) -> Array:
    return np.array([np.square(x).sum(dtype=np.float64)], x.dtype)


@computes("clip_by_norm", keeps_lod="x")
def clip_by_norm(x: Array, *, max_norm: float) -> Array:
    require(max_norm > 0, "max_norm must be above 0")
    return np.asarray(x / np.maximum(np.sqrt(squared_l2_norm(x)[0]) / max_norm, 1), x.dtype)
