"""Bessel functions, the kin of the gamma function, and the next float."""

import math
from functools import partial

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._dtypes import on_floats, promote
from paddleops.converter.toolkit import Value, cast, op, special_functions
from paddleops.converter.toolkit.bessel import scaled_bessel
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.elementary import sign_bit

_LAST_FACTORIAL = 170  # that a float64 holds


def _bessel(order: int, is_scaled: bool, x: Value) -> Value:
    """As in Paddle, the unscaled functions overflow where exp(|x|) does."""

    @on_floats
    def compute(x: Value) -> Value:
        scaled = cast(scaled_bessel(order, cast(x, FLOAT64)), x.dtype)
        return scaled if is_scaled else scaled * op.Exp(op.Abs(x))

    return compute(x)


for _order in (0, 1):
    lowers(f"i{_order}", keeps_lod="x", takes_any_rank=True)(partial(_bessel, _order, False))
    lowers(f"i{_order}e", keeps_lod="x", takes_any_rank=True)(partial(_bessel, _order, True))


@lowers("gammaln", keeps_lod="x", takes_any_rank=True, near_zero="magnifies")
@on_floats
def gammaln(x: Value) -> Value:
    return special_functions.lgamma(cast(x, FLOAT64))


@lowers("polygamma", keeps_lod="x", takes_any_rank=True, near_zero="magnifies")
@on_floats
def polygamma(x: Value, *, n: int) -> Value:
    require(1 <= n <= _LAST_FACTORIAL, f"n must be from 1 to {_LAST_FACTORIAL}, not {n}")
    return special_functions.polygamma(n, cast(x, FLOAT64))


@lowers("gammaincc", keeps_lod="x", near_zero="magnifies")
@on_floats
def gammaincc(x: Value, y: Value) -> Value:
    y = require_shape(y, x.shape, "Y")
    return special_functions.upper_gamma(cast(x, FLOAT64), cast(y, FLOAT64))


@lowers("nextafter", keeps_lod="x", takes_any_rank=True, near_zero="reads_sign")
def nextafter(x: Value, y: Value) -> Value:
    """Without the bits: a little over half the gap between two floats rounds to all of it."""
    x, y = promote(x, y)
    require(x.dtype in (FLOAT32, FLOAT64), f"X must be float32 or float64, not {x.dtype}")
    limits = np.finfo(x.dtype)
    half_gap, tiny = float(limits.epsneg), float(limits.smallest_normal)
    size = op.Abs(x)
    sign = sign_bit(op.Where((size > 0) & ~op.Equal(x, y), x, y))
    direction = op.Sign(y * sign - size)
    # A small number is scaled up, so that its step does not underflow.
    scale = op.Where(size < 1, cast(4 / half_gap, x.dtype), 1)
    scaled = size * scale
    moved = (scaled + scaled * direction * (half_gap * (1 + 2 * half_gap))) / scale
    moved = op.Where(size < 2 * tiny, size + direction * float(limits.smallest_subnormal), moved)
    moved = op.Where(op.Equal(size, math.inf), float(limits.max), moved)
    return op.Where(op.Equal(x, y) | op.IsNaN(y), op.Abs(y), moved) * sign
