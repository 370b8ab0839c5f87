"""Comparisons, logical ops, and questions about a tensor's values."""

import math
from collections.abc import Callable
from functools import partial

from paddleops.converter.base.dtypes import BOOL, FLOAT64, INT64, is_float
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops._dtypes import as_number, promote, widen
from paddleops.converter.toolkit import (
    Complex,
    Scalar,
    Value,
    cast,
    constant,
    full,
    op,
    product,
    reshape,
)
from paddleops.converter.toolkit.complex_functions import modulus
from paddleops.converter.toolkit.elementary import any_true

Test = Callable[[Value, Value], Value]


def _compare(test: Test, x: Value, y: Value) -> Value:
    return test(*map(as_number, promote(x, y)))


_COMPARISONS: dict[str, Test] = {
    "less_than": op.Less,
    "less_equal": op.LessOrEqual,
    "greater_than": op.Greater,
    "greater_equal": op.GreaterOrEqual,
}
for _type, _test in _COMPARISONS.items():
    lowers(
        _type,
        keeps_lod="x",
        takes_any_rank=True,
        compares=True,
        near_zero="magnifies",
        on_complex=overloads.ordered,
    )(partial(_compare, _test))


def _logical(test: Test, x: Value, y: Value) -> Value:
    return test(cast(x, BOOL), cast(y, BOOL))


for _type, _test in {"logical_and": op.And, "logical_or": op.Or, "logical_xor": op.Xor}.items():
    lowers(_type, keeps_lod="x", takes_any_rank=True, on_complex=overloads.on_truth)(
        partial(_logical, _test)
    )


@lowers("logical_not", keeps_lod="x", takes_any_rank=True, on_complex=overloads.on_truth)
def logical_not(x: Value) -> Value:
    return ~cast(x, BOOL)


@lowers(
    "equal",
    keeps_lod="x",
    takes_any_rank=True,
    compares=True,
    near_zero="magnifies",
    on_complex=overloads.both_parts,
)
def equal(x: Value, y: Value, *, tolerance: float = 1e-15, equal_inf: bool = True) -> Value:
    """To Paddle, floats that differ by less than the tolerance are equal."""
    x, y = promote(x, y)
    if not is_float(x.dtype):
        return op.Equal(x, y)
    is_near = op.Abs(widen(x) - widen(y)) < tolerance
    return op.Equal(x, y) | is_near if equal_inf else is_near


@lowers(
    "not_equal",
    keeps_lod="x",
    takes_any_rank=True,
    compares=True,
    near_zero="magnifies",
    on_complex=overloads.either_part,
)
def not_equal(x: Value, y: Value, *, tolerance: float = 1e-15, equal_inf: bool = True) -> Value:
    return ~equal(x, y, tolerance=tolerance, equal_inf=equal_inf)


@lowers("equal_all")
def equal_all(x: Value, y: Value, *, tolerance: float = 1e-15, equal_inf: bool = True) -> Value:
    """False if the shapes differ."""
    if x.rank != y.rank:
        return constant(False)
    if x.shape == y.shape:
        return ~any_true(~equal(x, y, tolerance=tolerance, equal_inf=equal_inf))
    same_shape = ~any_true(~op.Equal(constant(x.shape), constant(y.shape)))
    count = op.Where(same_shape, cast(product(x.shape), INT64), 0)
    left, right = (op.Slice(reshape(z, [-1]), [0], [count], shape=[count]) for z in (x, y))
    return same_shape & ~any_true(~equal(left, right, tolerance=tolerance, equal_inf=equal_inf))


@lowers("isclose", keeps_lod="x")
def isclose(
    x: Value | Complex,
    y: Value | Complex,
    rtol: Scalar = 1e-5,
    atol: Scalar = 1e-8,
    *,
    equal_nan: bool = False,
) -> Value:
    if isinstance(x, Value) and isinstance(y, Value):
        x, y = (widen(z) if is_float(z.dtype) else cast(z, FLOAT64) for z in promote(x, y))
        size, distance, is_equal = op.Abs(y), op.Abs(x - y), op.Equal(x, y)
        are_nan = op.IsNaN(x) & op.IsNaN(y)
    else:
        x, y = Complex.of(x), Complex.of(y)
        size, distance = modulus(y), modulus(x - y)
        is_equal = op.Equal(x.real, y.real) & op.Equal(x.imag, y.imag)
        are_nan = (op.IsNaN(x.real) | op.IsNaN(x.imag)) & (op.IsNaN(y.real) | op.IsNaN(y.imag))
    is_close = is_equal | (distance <= size * cast(rtol, size.dtype) + cast(atol, size.dtype))
    return is_close | are_nan if equal_nan else is_close


@lowers("allclose")
def allclose(
    x: Value, y: Value, rtol: Scalar = 1e-5, atol: Scalar = 1e-8, *, equal_nan: bool = False
) -> Value:
    return ~any_true(~isclose(x, y, rtol, atol, equal_nan=equal_nan))


@lowers("isnan", keeps_lod="x", takes_any_rank=True, on_complex=overloads.either_part)
def isnan(x: Value) -> Value:
    return op.IsNaN(widen(x)) if is_float(x.dtype) else _everywhere(x, False)


@lowers("isinf", keeps_lod="x", takes_any_rank=True, on_complex=overloads.either_part)
def isinf(x: Value) -> Value:
    return op.IsInf(widen(x)) if is_float(x.dtype) else _everywhere(x, False)


@lowers("isfinite", keeps_lod="x", takes_any_rank=True, on_complex=overloads.both_parts)
def isfinite(x: Value) -> Value:
    return op.Abs(widen(x)) < math.inf if is_float(x.dtype) else _everywhere(x, True)


def _everywhere(x: Value, truth: bool) -> Value:
    """The same answer for each element of a tensor of integers, whose rank may be unknown."""
    if x.dims is not None:
        return full(x.shape, truth, BOOL)
    return op.Equal(x, x) if truth else ~op.Equal(x, x)


@lowers("is_empty", on_complex=overloads.on_part)
def is_empty(x: Value) -> Value:
    return op.Equal(op.Size(x) if x.dims is None else cast(product(x.shape), INT64), 0)
