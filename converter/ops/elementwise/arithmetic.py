"""Arithmetic on each element, with broadcasting."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops._dtypes import as_number, on_floats, promote, widen
from paddleops.converter.ops.elementwise.unary import round_to_zero
from paddleops.converter.program.binding import Hint
from paddleops.converter.toolkit import (
    Scalar,
    Value,
    cast,
    complex_functions,
    elementary,
    op,
    reshape,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.workarounds.ort_arithmetic import larger, smaller

Binary = Callable[[Value, Value], Value]


@lowers("align_axis", keeps_lod="x", internal=True, on_complex=overloads.linear_in("x other"))
def align_axis(x: Value, other: Value, *, axis: int) -> Value:
    """If x has the lower rank, make it broadcast against `other` from that one's axis onwards."""
    spare = other.rank - x.rank
    start = axis if axis >= 0 else spare + axis + 1
    if spare < 0 or start == spare or x.rank == 0:
        return x
    misfit = f"the operands do not fit at axis {axis}"
    if spare == 0:
        sizes = zip(x.shape, other.shape, strict=True)
        require(all(a == b for a, b in sizes if isinstance(a, int) and isinstance(b, int)), misfit)
        return x
    require(0 <= start < other.rank, misfit)
    if start < spare:
        return unsqueeze(x, *range(x.rank, other.rank - start))
    # Trailing sizes of 1 may overhang.
    kept = other.rank - start
    require(all(size == 1 for size in x.shape[kept:]), misfit)
    return reshape(x, x.shape[:kept])


def _binary(function: Binary, x: Value, y: Value) -> Value:
    x, y = promote(x, y)
    return cast(function(as_number(x), as_number(y)), x.dtype)


def _power(x: Value, y: Value) -> Value:
    if is_float(x.dtype):
        return op.Pow(x, y)
    return op.Round(op.Pow(cast(x, FLOAT64), cast(y, FLOAT64)))


def _is_nan(x: Value) -> Value:
    return ~op.Equal(x, x)


def _lower_binary(op_type: str, function: Binary, **traits: Any) -> None:
    lowers(op_type, keeps_lod="x", takes_any_rank=True, **traits)(partial(_binary, function))


_lower_binary("add", op.Add, near_zero="drops_sign", on_complex=overloads.linear_in("x y"))
_lower_binary("subtract", op.Sub, near_zero="drops_sign", on_complex=overloads.linear_in("x y"))
_lower_binary("multiply", op.Mul, on_complex=overloads.bilinear)
_lower_binary("divide", op.Div, near_zero="reads_sign", on_complex=overloads.divide)
_lower_binary(
    "elementwise_pow",
    _power,
    near_zero="reads_sign",
    on_complex=overloads.in_float64(complex_functions.power, "x y"),
)
_lower_binary("fmax", lambda x, y: op.Where((x > y) | _is_nan(y), x, y))
_lower_binary("fmin", lambda x, y: op.Where((x < y) | _is_nan(y), x, y))
_lower_binary(
    "heaviside", lambda x, y: op.Where(op.Equal(x, 0), y, cast(x > 0, x.dtype)), discontinuous=True
)
_lower_binary(
    "copysign", lambda x, y: elementary.copysign(widen(x), widen(y)), near_zero="reads_sign"
)


@lowers(
    "scale",
    keeps_lod="x",
    takes_any_rank=True,
    may_copy=True,
    rearranges=True,
    exact_for="zero_sign",
    on_complex=overloads.linear_in("x bias"),
)
def scale(
    x: Value,
    scale: Scalar = 1.0,
    *,
    bias: Scalar = 0.0,
    bias_after_scale: bool = True,
    exact: Hint = False,
) -> Value:
    """A bias of 0 does nothing but turn -0.0 into 0.0. Only `exact` spends a node on that."""
    clears_sign = exact and is_float(x.dtype) and _is_plus_zero(bias)
    if (scale, bias) == (1, 0) and not clears_sign:
        return x
    wide = widen(x)
    factor, shift = cast(scale, wide.dtype), cast(bias, wide.dtype)
    if clears_sign:
        # ONNX Runtime removes an Add of 0, but not a Sub from it.
        return cast(0 - wide * -factor if bias_after_scale else (0 - -wide) * factor, x.dtype)
    return cast(wide * factor + shift if bias_after_scale else (wide + shift) * factor, x.dtype)


def _is_plus_zero(number: Scalar) -> bool:
    return not isinstance(number, Value) and number == 0 and math.copysign(1, number) > 0


@lowers("minus", keeps_lod="x", near_zero="drops_sign")
def minus(x: Value, y: Value) -> Value:
    """Unlike `subtract`, it does not broadcast."""
    return x - require_shape(y, x.shape, "Y")


@lowers("increment", keeps_lod="x")
def increment(x: Value, *, value: float = 1.0) -> Value:
    return x + cast(value, x.dtype)


def _extreme(native: Binary, wins: Binary, x: Value, y: Value, *, keep_nan: bool = True) -> Value:
    """Without `keep_nan`, a NaN on either side gives y."""
    return _binary(native if keep_nan else lambda a, b: op.Where(wins(a, b), a, b), x, y)


lowers("maximum", keeps_lod="x", takes_any_rank=True)(partial(_extreme, larger, op.Greater))
lowers("minimum", keeps_lod="x", takes_any_rank=True)(partial(_extreme, smaller, op.Less))


@lowers(
    "remainder",
    keeps_lod="x",
    takes_any_rank=True,
    discontinuous=True,
    on_complex=overloads.in_float64(complex_functions.remainder, "x y"),
)
def remainder(x: Value, y: Value, *, truncate: bool = False) -> Value:
    """It has the sign of y. For integers under `truncate`, that of x."""
    x, y = promote(x, y)
    a, b = widen(x), widen(y)
    rest, is_inexact = _rest(a, b)
    if is_float(x.dtype):
        return cast(op.Where(is_inexact, rest + b, rest), x.dtype)
    return cast(op.Where(is_inexact, rest - b, rest) if truncate else rest, x.dtype)


@lowers(
    "floor_divide", keeps_lod="x", takes_any_rank=True, discontinuous=True, near_zero="reads_sign"
)
def floor_divide(x: Value, y: Value, *, truncate: bool = False) -> Value:
    x, y = promote(x, y)
    a, b = widen(x), widen(y)
    if truncate:
        return cast(round_to_zero(a / b) if is_float(x.dtype) else a / b, x.dtype)
    rest, is_inexact = _rest(a, b)
    # A rounded a / b may reach the next whole number: 1 // 0.1 is 9.
    whole = (
        op.Where(op.Equal(b, 0), a / b, op.Round((a - rest) / b)) if is_float(x.dtype) else a / b
    )
    return cast(whole - cast(is_inexact, a.dtype), x.dtype)


@lowers(
    "trunc_divide", keeps_lod="x", takes_any_rank=True, discontinuous=True, near_zero="reads_sign"
)
def trunc_divide(x: Value, y: Value) -> Value:
    return floor_divide(x, y, truncate=True)


def _rest(x: Value, y: Value) -> tuple[Value, Value]:
    """ONNX's remainder, and where flooring and truncating the quotient differ.

    It has the sign of x for floats, and of y for integers.
    """
    rest = op.Mod(x, y, fmod=int(is_float(x.dtype)))
    return rest, ~op.Equal(rest, 0) & op.Xor(x < 0, y < 0)


@lowers(
    "pow", keeps_lod="x", takes_any_rank=True, near_zero="reads_sign", on_complex=overloads.power
)
def power(x: Value, y: Scalar = 1.0) -> Value:
    if is_float(x.dtype) or isinstance(y, Value) or y < 1:
        return cast(_power(x, cast(y, x.dtype)), x.dtype)
    # By squaring, since a float64 cannot hold every int64.
    result = x
    for bit in f"{int(y):b}"[1:]:
        result = result * result * x if bit == "1" else result * result
    return result


@lowers("atan2", keeps_lod="x", takes_any_rank=True, near_zero="reads_sign")
def atan2(x: Value, y: Value) -> Value:
    """The angle of the point (y, x). Integers give float64."""
    x, y = promote(x, y)
    dtype = x.dtype if is_float(x.dtype) else FLOAT64
    return cast(elementary.atan2(widen(cast(x, dtype)), widen(cast(y, dtype))), dtype)


@lowers("lerp", keeps_lod="x", takes_any_rank=True)
@on_floats
def lerp(x: Value, y: Value, weight: Value) -> Value:
    return x + cast(weight, x.dtype) * (cast(y, x.dtype) - x)


@lowers("add_n", keeps_lod="inputs", takes_any_rank=True, on_complex=overloads.linear)
def add_n(inputs: Sequence[Value]) -> Value:
    require(inputs, "it has nothing to add")
    # Paddle skips a term that is a bare empty vector.
    return reduce(op.Add, [x for x in inputs if x.dims != (0,)] or inputs)


@lowers("clip", keeps_lod="x", takes_any_rank=True)
def clip(x: Value, min: Scalar = -math.inf, max: Scalar = math.inf) -> Value:
    if not isinstance(min, Value) and not isinstance(max, Value):
        require(min <= max, f"min, {min}, is above max, {max}")
    if is_float(x.dtype):
        return op.Clip(x, cast(min, x.dtype), cast(max, x.dtype))
    limits = np.iinfo(x.dtype)
    if isinstance(min, Value) or min > limits.min:
        x = op.Where(x < cast(min, x.dtype), cast(min, x.dtype), x)
    if isinstance(max, Value) or max < limits.max:
        x = op.Where(x > cast(max, x.dtype), cast(max, x.dtype), x)
    return x


@lowers("where", keeps_lod="x", takes_any_rank=True, on_complex=overloads.linear_in("x y"))
def where(condition: Value, x: Value, y: Value) -> Value:
    return op.Where(condition, *promote(x, y))
