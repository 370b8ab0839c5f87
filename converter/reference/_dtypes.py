"""The dtypes in which element-wise ops work."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, Array, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.program.promotion import promoted_dtype


def promote(x: Array, y: Array) -> tuple[Array, Array]:
    dtype = promoted_dtype(x.dtype, y.dtype, x.ndim == 0, y.ndim == 0)
    return x.astype(dtype, copy=False), y.astype(dtype, copy=False)


def on_floats(function: Callable[..., Any]) -> Callable[..., Array]:
    """For a function of a float `x`. Halves are computed in float32, and rounded once."""

    @wraps(function)
    def reference(x: Array, **others: Any) -> Array:
        if np.iscomplexobj(x):  # only an op with `takes_complex` is given one
            return np.asarray(function(x.astype(np.complex128), **others)).astype(x.dtype)
        require(is_float(x.dtype), f"X must have a float dtype, not {x.dtype}")
        wide = x if x.dtype == FLOAT64 else x.astype(FLOAT32, copy=False)
        return np.asarray(function(wide, **others)).astype(x.dtype, copy=False)

    return reference
