"""Operations on the bits of integers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


def _combine(function: Callable[[Array, Array], Array], x: Array, y: Array) -> Array:
    return function(x, y)


for _type in ("bitwise_and", "bitwise_or", "bitwise_xor"):
    computes(_type, keeps_lod="x")(partial(_combine, getattr(np, _type)))


@computes("bitwise_not", keeps_lod="x")
def bitwise_not(x: Array) -> Array:
    require(x.dtype.kind in "biu", f"X must hold integers or booleans, not {x.dtype}")
    return ~x


# In NumPy as in Paddle, a count that is negative or too great shifts every bit out.
@computes("bitwise_left_shift", keeps_lod="x")
def left_shift(x: Array, y: Array, *, is_arithmetic: bool = True) -> Array:
    return x << y


@computes("bitwise_right_shift", keeps_lod="x")
def right_shift(x: Array, y: Array, *, is_arithmetic: bool = True) -> Array:
    bits = x.dtype if is_arithmetic else np.dtype(f"u{x.itemsize}")
    return np.asarray(x.astype(bits) >> y.astype(bits)).astype(x.dtype)
