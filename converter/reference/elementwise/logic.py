"""Comparisons, logical ops, and questions about a tensor's values."""

from collections.abc import Callable
from functools import partial

import numpy as np

from paddleops.converter.base.dtypes import Array, is_float
from paddleops.converter.reference import computes
from paddleops.converter.reference._dtypes import promote

Test = Callable[[Array, Array], Array]


def _compare(test: Test, x: Array, y: Array) -> Array:
    return test(*promote(x, y))


_COMPARISONS: dict[str, Test] = {
    "less_than": np.less,
    "less_equal": np.less_equal,
    "greater_than": np.greater,
    "greater_equal": np.greater_equal,
}
for _type, _test in _COMPARISONS.items():
    computes(_type, keeps_lod="x", takes_complex=True)(partial(_compare, _test))


def _logical(test: Test, x: Array, y: Array) -> Array:
    return test(x != 0, y != 0)


for _type in ("logical_and", "logical_or", "logical_xor"):
    computes(_type, keeps_lod="x", takes_complex=True)(partial(_logical, getattr(np, _type)))


@computes("logical_not", keeps_lod="x", takes_complex=True)
def logical_not(x: Array) -> Array:
    return np.asarray(x == 0)


@computes("equal", keeps_lod="x", takes_complex=True)
def equal(x: Array, y: Array, *, tolerance: float = 1e-15, equal_inf: bool = True) -> Array:
    x, y = promote(x, y)
    if not is_float(x.dtype):
        return np.asarray(x == y)
    is_near = np.abs(x.astype(np.float64) - y.astype(np.float64)) < tolerance
    return np.asarray(is_near | ((x == y) & equal_inf))


@computes("not_equal", keeps_lod="x", takes_complex=True)
def not_equal(x: Array, y: Array, *, tolerance: float = 1e-15, equal_inf: bool = True) -> Array:
    return ~equal(x, y, tolerance=tolerance, equal_inf=equal_inf)


@computes("equal_all")
def equal_all(x: Array, y: Array, *, tolerance: float = 1e-15, equal_inf: bool = True) -> Array:
    return np.asarray(
        x.shape == y.shape and equal(x, y, tolerance=tolerance, equal_inf=equal_inf).all()
    )


@computes("isclose", keeps_lod="x", takes_complex=True)
def isclose(
    x: Array, y: Array, rtol: float = 1e-5, atol: float = 1e-8, *, equal_nan: bool = False
) -> Array:
    """Unlike NumPy's, it finds every number close to an infinite y."""
    x, y = (z.astype(np.complex128 if np.iscomplexobj(z) else np.float64) for z in (x, y))
    is_close = (x == y) | (np.abs(x - y) <= atol + rtol * np.abs(y))
    return np.where(np.isnan(x) & np.isnan(y), equal_nan, is_close)


@computes("allclose")
def allclose(
    x: Array, y: Array, rtol: float = 1e-5, atol: float = 1e-8, *, equal_nan: bool = False
) -> Array:
    return np.asarray(isclose(x, y, rtol, atol, equal_nan=equal_nan).all())


def _classify(test: Callable[[Array], Array], x: Array) -> Array:
    return test(x)


for _type in ("isnan", "isinf", "isfinite"):
    computes(_type, keeps_lod="x", takes_complex=True)(partial(_classify, getattr(np, _type)))


@computes("is_empty", takes_complex=True)
def is_empty(x: Array) -> Array:
    return np.asarray(x.size == 0)
