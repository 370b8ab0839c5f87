"""Running sums, products and extremes along an axis."""

from collections.abc import Callable, Sequence

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64, DType, is_float
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops._dtypes import widen
from paddleops.converter.toolkit import (
    Complex,
    Dim,
    Value,
    arange,
    axis_of,
    broadcast_to,
    cast,
    op,
    reshape,
    unsqueeze,
)
from paddleops.converter.toolkit.prefix_scan import (
    prefix_scan,
    running_complex_product,
    running_product,
    shift_right,
)


@lowers("cumsum", on_complex=overloads.linear)
def cumsum(
    x: Value,
    axis: Dim = -1,
    *,
    flatten: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
) -> Value:
    terms = reshape(x, [-1]) if flatten or x.rank == 0 else x
    axis = axis_of(axis, terms.rank) if isinstance(axis, int) else axis
    sums = op.CumSum(widen(terms), axis, exclusive=int(exclusive), reverse=int(reverse))
    sums = cast(sums, x.dtype)
    return sums if flatten else reshape(sums, x.shape).with_lod(x.lod)


def _ordered(x: Value, axis: int, reverse: bool) -> Value:
    backwards = [-1], [np.iinfo(INT64).min], [axis], [-1]
    return op.Slice(x, *backwards, shape=x.shape) if reverse else x


def _terms(x: Value, neutral: float, axis: int, exclusive: bool, reverse: bool) -> Value:
    """x, arranged so that a plain running result is the one asked for."""
    terms = _ordered(x if x.rank else reshape(x, [1]), axis, reverse)
    return shift_right(terms, axis, 1, neutral) if exclusive else terms


def _running(
    accumulate: Callable[[Value, int], Value],
    neutral: float,
    x: Value,
    axis: int,
    exclusive: bool,
    reverse: bool,
) -> Value:
    axis = axis_of(axis, max(x.rank, 1))
    results = accumulate(_terms(x, neutral, axis, exclusive, reverse), axis)
    return reshape(_ordered(results, axis, reverse), x.shape)


@lowers("cumprod", keeps_lod="x")
def cumprod(
    x: Value | Complex, *, dim: int, exclusive: bool = False, reverse: bool = False
) -> Value | Complex:
    if isinstance(x, Value):
        return _running(running_product, 1, x, dim, exclusive, reverse)
    axis = axis_of(dim, max(x.rank, 1))
    terms = Complex(
        _terms(x.real, 1, axis, exclusive, reverse), _terms(x.imag, 0, axis, exclusive, reverse)
    )
    y = running_complex_product(terms, axis)
    return Complex(*(reshape(_ordered(part, axis, reverse), x.shape) for part in (y.real, y.imag)))


@lowers("logcumsumexp")
def logcumsumexp(
    x: Value,
    *,
    axis: int = -1,
    flatten: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
) -> Value:
    """As in Paddle, the logarithm of an empty sum is the lowest finite number."""
    lowest = float(np.finfo(x.dtype if x.dtype.kind == "f" else FLOAT32).min)

    def add(earlier: Sequence[Value], later: Sequence[Value]) -> list[Value]:
        (a,), (b,) = earlier, later
        return [op.Max(a, b) + op.Log(1 + op.Exp(-op.Abs(a - b)))]

    def accumulate(terms: Value, along: int) -> Value:
        return prefix_scan(add, [op.Where(terms < lowest, lowest, terms)], [lowest], along)[0]

    terms = reshape(x, [-1]) if flatten else x
    return _running(accumulate, lowest, terms, axis, exclusive, reverse)


@lowers("cummax", keeps_lod="x")
def cummax(x: Value, *, axis: int = -1, dtype: DType = INT64) -> tuple[Value, Value]:
    return _records(x, axis, dtype, largest=True)


@lowers("cummin", keeps_lod="x")
def cummin(x: Value, *, axis: int = -1, dtype: DType = INT64) -> tuple[Value, Value]:
    return _records(x, axis, dtype, largest=False)


def _records(x: Value, axis: int, dtype: DType, largest: bool) -> tuple[Value, Value]:
    """The best element so far, and its place. NaN beats any number, and the later wins a tie."""
    terms = x if x.rank else reshape(x, [1])
    axis = axis_of(axis, terms.rank)
    if is_float(x.dtype):
        worst = -np.inf if largest else np.inf
    else:
        worst = np.iinfo(x.dtype).min if largest else np.iinfo(x.dtype).max

    def better(earlier: Sequence[Value], later: Sequence[Value]) -> list[Value]:
        wins = later[0] >= earlier[0] if largest else later[0] <= earlier[0]
        if is_float(x.dtype):
            wins |= op.IsNaN(later[0])
        return [op.Where(wins, new, old) for new, old in zip(later, earlier, strict=True)]

    places = unsqueeze(arange(terms.shape[axis], dtype), *range(1, terms.rank - axis))
    values, indices = prefix_scan(
        better, [terms, broadcast_to(places, terms.shape)], [worst, 0], axis
    )
    return reshape(values, x.shape), reshape(indices, x.shape)
