"""Operations on the bits of integers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from paddleops.converter.base.dtypes import BOOL, INT64, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import Value, cast, op

Binary = Callable[[Value, Value], Value]


def _combine(on_integers: Binary, on_booleans: Binary, x: Value, y: Value) -> Value:
    return on_booleans(x, y) if x.dtype == BOOL else on_integers(x, y)


lowers("bitwise_and", keeps_lod="x", takes_any_rank=True)(partial(_combine, op.BitwiseAnd, op.And))
lowers("bitwise_or", keeps_lod="x", takes_any_rank=True)(partial(_combine, op.BitwiseOr, op.Or))
lowers("bitwise_xor", keeps_lod="x", takes_any_rank=True)(partial(_combine, op.BitwiseXor, op.Xor))


@lowers("bitwise_not", keeps_lod="x", takes_any_rank=True)
def bitwise_not(x: Value) -> Value:
    require(x.dtype.kind in "biu", f"X must hold integers or booleans, not {x.dtype}")
    return ~x if x.dtype == BOOL else ~np.zeros((), x.dtype) - x


# ONNX shifts only unsigned integers, so these multiply and divide by powers of 2.
@lowers("bitwise_left_shift", keeps_lod="x")
def left_shift(x: Value, y: Value, *, is_arithmetic: bool = True) -> Value:
    return cast(cast(x, INT64) * _power_of_2(cast(y, INT64), _width(x)), x.dtype)


@lowers("bitwise_right_shift", keeps_lod="x")
def right_shift(x: Value, y: Value, *, is_arithmetic: bool = True) -> Value:
    wide, count, width = cast(x, INT64), cast(y, INT64), _width(x)
    is_negative, divisor = wide < 0, _power_of_2(count, 63)
    complement = op.Where(is_negative, -1 - wide, wide)
    quotient = op.Where(divisor > 0, complement / op.Where(divisor > 0, divisor, 1), 0)
    shifted = op.Where(is_negative, -1 - quotient, quotient)
    if not is_arithmetic:
        # As unsigned, a negative number is greater by 2 ** width.
        shifted = shifted + op.Where(is_negative, _power_of_2(width - count, width), 0)
        shifted = op.Where((count >= 0) & (count < width), shifted, 0)
    return cast(shifted, x.dtype)


def _width(x: Value) -> int:
    require(is_integer(x.dtype), f"X must hold integers, not {x.dtype}")
    return 8 * x.dtype.itemsize


def _power_of_2(exponent: Value, limit: int) -> Value:
    """0 unless 0 <= exponent < limit."""
    powers = np.append(np.left_shift(1, np.arange(limit, dtype=INT64)), 0)
    return op.Gather(powers, op.Where((exponent >= 0) & (exponent < limit), exponent, limit))
