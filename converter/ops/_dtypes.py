"""The dtypes in which element-wise ops work."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from paddleops.converter.base.dtypes import BOOL, FLOAT32, FLOAT64, INT32, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.program.promotion import promoted_dtype
from paddleops.converter.toolkit import Value, cast


def promote(x: Value, y: Value) -> tuple[Value, Value]:
    dtype = promoted_dtype(x.dtype, y.dtype, x.dims == (), y.dims == ())
    return cast(x, dtype), cast(y, dtype)


def widen(x: Value) -> Value:
    """x in a dtype that every arithmetic op takes, and that holds it exactly."""
    if x.dtype.itemsize >= 4:
        return x
    return cast(x, FLOAT32 if is_float(x.dtype) else INT32)


def as_number(x: Value) -> Value:
    """ONNX neither adds nor orders booleans."""
    return cast(x, INT32) if x.dtype == BOOL else x


def on_floats(function: Callable[..., Value]) -> Callable[..., Value]:
    """For a function of a float `x`. Halves are computed in float32, and rounded once."""

    @wraps(function)
    def lowering(x: Value, **others: Any) -> Value:
        require(is_float(x.dtype), f"X must have a float dtype, not {x.dtype}")
        wide = FLOAT64 if x.dtype == FLOAT64 else FLOAT32
        return cast(function(cast(x, wide), **others), x.dtype)

    return lowering
