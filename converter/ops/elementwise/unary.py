"""Mathematical functions of one element."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, is_float
from paddleops.converter.ops import lowers
from paddleops.converter.ops._dtypes import as_number, on_floats, widened
from paddleops.converter.toolkit import Value, cast, elementary, op, special_functions

Unary = Callable[[Value], Value]


def _real(function: Unary, x: Value) -> Value:
    """Integers give float32."""
    x = x if is_float(x.dtype) else cast(x, FLOAT32)
    return cast(function(widened(x)), x.dtype)


def _through_float64(function: Unary) -> Unary:
    """For formulas that lose a few digits."""
    return lambda x: cast(function(cast(x, FLOAT64)), x.dtype)


def _logarithm(base: int, x: Value) -> Value:
    """Exact at the powers of the base, since models take its floor to choose a pyramid level."""
    y = op.Log(x) / math.log(base)
    whole = op.Round(y)
    return op.Where(op.Equal(op.Pow(cast(base, x.dtype), whole), x), whole, y)


_REAL: dict[str, Unary] = {
    "acos": op.Acos,
    "acosh": op.Acosh,
    "asin": op.Asin,
    "asinh": op.Asinh,
    "atan": op.Atan,
    "atanh": op.Atanh,
    "cos": op.Cos,
    "cosh": op.Cosh,
    "digamma": _through_float64(special_functions.digamma),
    "erf": op.Erf,
    "erfinv": _through_float64(special_functions.erfinv),
    "exp": op.Exp,
    "expm1": elementary.expm1,
    "lgamma": _through_float64(special_functions.lgamma),
    "log": op.Log,
    "log10": partial(_logarithm, 10),
    "log1p": elementary.log1p,
    "log2": partial(_logarithm, 2),
    "reciprocal": op.Reciprocal,
    "rsqrt": lambda x: op.Reciprocal(op.Sqrt(x)),
    "sin": op.Sin,
    "sinh": op.Sinh,
    "sqrt": op.Sqrt,
    "tan": op.Tan,
    "tanh": op.Tanh,
}
for _type, _function in _REAL.items():
    lowers(_type, keeps_lod="x")(partial(_real, _function))


@lowers("sigmoid", keeps_lod="x")
def sigmoid(x: Value, *, exact: bool = False) -> Value:
    return _real(elementary.exact_sigmoid if exact else op.Sigmoid, x)


@lowers("abs", keeps_lod="x")
def absolute(x: Value) -> Value:
    return cast(op.Abs(widened(x)), x.dtype)


@lowers("sign", keeps_lod="x")
def sign(x: Value) -> Value:
    return cast(op.Sign(widened(x)), x.dtype)


@lowers("square", keeps_lod="x")
def square(x: Value) -> Value:
    return cast(as_number(x) * as_number(x), x.dtype)


def _to_whole(function: Unary, x: Value) -> Value:
    return _real(function, x) if is_float(x.dtype) else x


def truncated(x: Value) -> Value:
    return op.Sign(x) * op.Floor(op.Abs(x))


for _type, _function in {"floor": op.Floor, "ceil": op.Ceil, "trunc": truncated}.items():
    lowers(_type, keeps_lod="x")(partial(_to_whole, _function))


@lowers("round", keeps_lod="x")
def round_to(x: Value, *, decimals: int = 0, ties: Literal["even", "away"] = "even") -> Value:
    nearest = op.Round if ties == "even" else elementary.round_ties_away
    unit = 10.0 ** abs(decimals)
    if decimals < 0:
        return _to_whole(lambda wide: nearest(wide / unit) * unit, x)
    return _to_whole(lambda wide: nearest(wide * unit) / unit, x)


@lowers("logit", keeps_lod="x")
@on_floats
def logit(x: Value, *, eps: float = 1e-6) -> Value:
    if eps:
        x = op.Max(op.Min(x, 1 - eps), eps)
    return op.Log(x / (1 - x))
