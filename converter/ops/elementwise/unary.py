"""Mathematical functions of one element."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, is_float
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops._dtypes import as_number, on_floats, widen
from paddleops.converter.ops.elementwise import _complex_activations
from paddleops.converter.program.binding import Hint
from paddleops.converter.toolkit import (
    Value,
    cast,
    complex_functions,
    elementary,
    op,
    special_functions,
)

Unary = Callable[[Value], Value]


def _real(function: Unary, x: Value) -> Value:
    """Integers give float32."""
    x = x if is_float(x.dtype) else cast(x, FLOAT32)
    return cast(function(widen(x)), x.dtype)


def _through_float64(function: Unary) -> Unary:
    """For formulas that lose a few digits."""
    return lambda x: cast(function(cast(x, FLOAT64)), x.dtype)


def _logarithm(base: int, x: Value) -> Value:
    """Exact at the powers of the base, since models take its floor to choose a pyramid level."""
    y = op.Log(x) / math.log(base)
    whole = op.Round(y)
    return op.Where(op.Equal(op.Pow(cast(base, x.dtype), whole), x), whole, y)


def _lower_real(op_type: str, function: Unary, **traits: Any) -> None:
    lowers(op_type, keeps_lod="x", takes_any_rank=True, **traits)(partial(_real, function))


def _lower_both(op_type: str, function: Unary, **traits: Any) -> None:
    """The op also takes complex numbers, through the function of its name."""
    on_complex = overloads.in_float64(getattr(complex_functions, op_type))
    _lower_real(op_type, function, on_complex=on_complex, **traits)


_lower_both("acos", op.Acos)
_lower_both("acosh", op.Acosh)
_lower_both("asin", op.Asin)
_lower_both("asinh", op.Asinh)
_lower_both("atan", op.Atan)
_lower_both("atanh", op.Atanh)
_lower_both("cos", op.Cos)
_lower_both("cosh", op.Cosh)
_lower_real("digamma", _through_float64(special_functions.digamma), near_zero="reads_sign")
_lower_real("erf", op.Erf)
_lower_real("erfinv", _through_float64(special_functions.erfinv))
_lower_real("exp", op.Exp, near_zero="flat", on_complex=overloads.exp)
_lower_both("expm1", elementary.expm1)
_lower_real("lgamma", _through_float64(special_functions.lgamma), near_zero="magnifies")
_lower_both("log", op.Log, near_zero="magnifies")
_lower_both("log10", partial(_logarithm, 10), near_zero="magnifies")
_lower_both("log1p", elementary.log1p)
_lower_both("log2", partial(_logarithm, 2), near_zero="magnifies")
_lower_both("reciprocal", op.Reciprocal, near_zero="reads_sign")
_lower_real("rsqrt", lambda x: op.Reciprocal(op.Sqrt(x)), near_zero="reads_sign")
_lower_both("sin", op.Sin)
_lower_both("sinh", op.Sinh)
_lower_both("sqrt", op.Sqrt, near_zero="magnifies")
_lower_both("tan", op.Tan)
_lower_both("tanh", op.Tanh)


@lowers(
    "sigmoid",
    keeps_lod="x",
    takes_any_rank=True,
    near_zero="flat",
    gives_probabilities=True,
    exact_for="scores",
    on_complex=overloads.in_float64(_complex_activations.sigmoid),
)
def sigmoid(x: Value, *, exact: Hint = False) -> Value:
    return _real(elementary.exact_sigmoid if exact else op.Sigmoid, x)


@lowers("abs", keeps_lod="x", takes_any_rank=True, on_complex=overloads.absolute)
def absolute(x: Value) -> Value:
    return cast(op.Abs(widen(x)), x.dtype)


@lowers(
    "sign",
    keeps_lod="x",
    takes_any_rank=True,
    discontinuous=True,
    near_zero="magnifies",
    on_complex=overloads.in_float64(complex_functions.sign),
)
def sign(x: Value) -> Value:
    return cast(op.Sign(widen(x)), x.dtype)


@lowers("square", keeps_lod="x", takes_any_rank=True, on_complex=overloads.square)
def square(x: Value) -> Value:
    return cast(as_number(x) * as_number(x), x.dtype)


def _to_whole(function: Unary, x: Value) -> Value:
    return _real(function, x) if is_float(x.dtype) else x


def round_to_zero(x: Value) -> Value:
    return op.Sign(x) * op.Floor(op.Abs(x))


_ROUNDINGS = {"floor": op.Floor, "ceil": op.Ceil, "rint": op.Round, "trunc": round_to_zero}
for _type, _function in _ROUNDINGS.items():
    lowers(_type, keeps_lod="x", takes_any_rank=True, discontinuous=True)(
        partial(_to_whole, _function)
    )


@lowers(
    "round", keeps_lod="x", takes_any_rank=True, discontinuous=True, on_complex=overloads.linear
)
def round_to(x: Value, *, decimals: int = 0, ties: Literal["even", "away"] = "even") -> Value:
    nearest = op.Round if ties == "even" else elementary.round_ties_away
    unit = 10.0 ** abs(decimals)
    if decimals < 0:
        return _to_whole(lambda wide: nearest(wide / unit) * unit, x)
    return _to_whole(lambda wide: nearest(wide * unit) / unit, x)


@lowers("logit", keeps_lod="x", takes_any_rank=True, near_zero="magnifies")
@on_floats
def logit(x: Value, *, eps: float = 1e-6) -> Value:
    if eps:
        x = op.Max(op.Min(x, 1 - eps), eps)
    return op.Log(x / (1 - x))
