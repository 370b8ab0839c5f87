"""Arithmetic on each element, with broadcasting."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from paddleops.converter.dtypes import BOOL, Array
from paddleops.converter.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.operands import promoted


@computes("align_axis", keeps_lod="x")
def align_axis(x: Array, other: Array, *, axis: int) -> Array:
    if x.ndim >= other.ndim or x.ndim == 0:
        return x
    start = axis if axis >= 0 else other.ndim - x.ndim + axis + 1
    return x.reshape((x.shape + (1,) * other.ndim)[: other.ndim - start])


def _binary(function: Callable[..., Any], x: Array, y: Array) -> Array:
    x, y = promoted(x, y)
    numbers = (x.astype(np.int8), y.astype(np.int8)) if x.dtype == BOOL else (x, y)
    return np.asarray(function(*numbers)).astype(x.dtype, copy=False)


def _divide(x: Array, y: Array) -> Array:
    if x.dtype.kind not in "biu":
        return x / y
    require(y.all(), "an integer is divided by zero")
    return x // y + ((x % y != 0) & ((x < 0) != (y < 0)))


_BINARY: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": _divide,
}
for _type, _function in _BINARY.items():
    computes(_type, keeps_lod="x")(partial(_binary, _function))


@computes("scale", keeps_lod="x")
def scale(
    x: Array, scale: float = 1.0, *, bias: float = 0.0, bias_after_scale: bool = True
) -> Array:
    working = np.int64 if x.dtype.kind in "biu" else np.promote_types(x.dtype, np.float32)
    wide, factor, shift = (np.asarray(v).astype(working, copy=False) for v in (x, scale, bias))
    y = factor * wide + shift if bias_after_scale else factor * (wide + shift)
    return np.asarray(y).astype(x.dtype, copy=False)


@computes("increment", keeps_lod="x")
def increment(x: Array, *, value: float = 1.0) -> Array:
    return x + np.asarray(value).astype(x.dtype)
