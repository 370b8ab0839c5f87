"""Arithmetic on each element, with broadcasting."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import BOOL, Array, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference._dtypes import on_floats, promote


@computes("align_axis", keeps_lod="x", takes_complex=True)
def align_axis(x: Array, other: Array, *, axis: int) -> Array:
    if x.ndim >= other.ndim or x.ndim == 0:
        return x
    start = axis if axis >= 0 else other.ndim - x.ndim + axis + 1
    return x.reshape((x.shape + (1,) * other.ndim)[: other.ndim - start])


def _binary(function: Callable[..., Any], x: Array, y: Array) -> Array:
    x, y = promote(x, y)
    numbers = (x.astype(np.int8), y.astype(np.int8)) if x.dtype == BOOL else (x, y)
    return np.asarray(function(*numbers)).astype(x.dtype, copy=False)


def _divide(x: Array, y: Array) -> Array:
    if x.dtype.kind not in "biu":
        return x / y
    _require_divisor(x, y)
    return x // y + ((x % y != 0) & ((x < 0) != (y < 0)))


def _power(x: Array, y: Array) -> Array:
    if np.iscomplexobj(x):
        return np.where((x == 0) & (y.real > 0), 0, np.exp(y * np.log(x.astype(np.complex128))))
    return np.power(x, y) if is_float(x.dtype) else np.rint(np.float_power(x, y))


for _type in ("add", "subtract", "multiply"):
    computes(_type, keeps_lod="x", takes_complex=True)(partial(_binary, getattr(np, _type)))
computes("divide", keeps_lod="x", takes_complex=True)(partial(_binary, _divide))
computes("elementwise_pow", keeps_lod="x", takes_complex=True)(partial(_binary, _power))

_BINARY: dict[str, Callable[..., Any]] = {
    "fmax": np.fmax,
    "fmin": np.fmin,
    "heaviside": lambda x, y: np.where(x == 0, y, x > 0),
    "copysign": lambda x, y: np.where(np.signbit(y), -np.abs(x), np.abs(x)),
}
for _type, _function in _BINARY.items():
    computes(_type, keeps_lod="x")(partial(_binary, _function))


@computes("scale", keeps_lod="x", takes_complex=True)
def scale(
    x: Array, scale: float = 1.0, *, bias: float = 0.0, bias_after_scale: bool = True
) -> Array:
    working = np.int64 if x.dtype.kind in "biu" else np.promote_types(x.dtype, np.float32)
    wide, factor, shift = (np.asarray(v).astype(working, copy=False) for v in (x, scale, bias))
    y = factor * wide + shift if bias_after_scale else factor * (wide + shift)
    return np.asarray(y).astype(x.dtype, copy=False)


@computes("minus", keeps_lod="x")
def minus(x: Array, y: Array) -> Array:
    require_shape(y, x.shape, "Y")
    return x - y


@computes("increment", keeps_lod="x")
def increment(x: Array, *, value: float = 1.0) -> Array:
    return x + np.asarray(value).astype(x.dtype)


def _extreme(function: Callable[..., Any], x: Array, y: Array, *, keep_nan: bool = True) -> Array:
    result = _binary(function, x, y)
    return result if keep_nan else np.where(x != x, y, result).astype(result.dtype)


for _type in ("maximum", "minimum"):
    computes(_type, keeps_lod="x")(partial(_extreme, getattr(np, _type)))


@computes("remainder", keeps_lod="x", takes_complex=True)
def remainder(x: Array, y: Array, *, truncate: bool = False) -> Array:
    """Only integers ever truncated."""
    if np.iscomplexobj(x):
        quotient = x.astype(np.complex128) / y
        real, imag = (np.trunc(q + np.copysign(0.5, q)) for q in (quotient.real, quotient.imag))
        return np.asarray(x - y * (real + 1j * imag)).astype(x.dtype)
    _require_divisor(x, y)
    return _binary(np.fmod if truncate and not is_float(x.dtype) else np.mod, x, y)


@computes("floor_divide", keeps_lod="x")
def floor_divide(x: Array, y: Array, *, truncate: bool = False) -> Array:
    _require_divisor(x, y)
    if not truncate:
        return _binary(np.floor_divide, x, y)
    quotient = _binary(_divide, x, y)
    return np.trunc(quotient) if is_float(quotient.dtype) else quotient


def _require_divisor(x: Array, y: Array) -> None:
    require(is_float(x.dtype) or is_float(y.dtype) or y.all(), "an integer is divided by zero")


@computes("trunc_divide", keeps_lod="x")
def trunc_divide(x: Array, y: Array) -> Array:
    return floor_divide(x, y, truncate=True)


@computes("pow", keeps_lod="x", takes_complex=True)
def power(x: Array, y: float = 1.0) -> Array:
    return _binary(np.power if y.real >= 0 else _power, x, np.asarray(y).astype(x.dtype))


@computes("atan2", keeps_lod="x")
def atan2(x: Array, y: Array) -> Array:
    x, y = promote(x, y)
    dtype = x.dtype if is_float(x.dtype) else np.dtype("float64")
    return np.asarray(np.arctan2(x.astype(np.float64), y.astype(np.float64))).astype(dtype)


@computes("lerp", keeps_lod="x")
@on_floats
def lerp(x: Array, y: Array, weight: Array) -> Array:
    return x + weight * (y - x)


@computes("add_n", keeps_lod="inputs", takes_complex=True)
def add_n(inputs: Sequence[Array]) -> Array:
    return reduce(np.add, [x for x in inputs if x.shape != (0,)] or inputs)


@computes("clip", keeps_lod="x")
def clip(x: Array, min: float = -np.inf, max: float = np.inf) -> Array:
    require(min <= max, f"min, {min}, is above max, {max}")
    low, high = (np.asarray(bound).astype(x.dtype) for bound in (min, max))
    if is_float(x.dtype):
        return np.clip(x, low, high)
    limits = np.iinfo(x.dtype)
    return np.clip(x, low if min > limits.min else limits.min, high if max < limits.max else None)


@computes("where", keeps_lod="x", takes_complex=True)
def where(condition: Array, x: Array, y: Array) -> Array:
    return np.where(condition, *promote(x, y))
