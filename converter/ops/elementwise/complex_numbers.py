"""Making complex numbers, and taking them apart."""

import math

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.elementwise.arithmetic import atan2
from paddleops.converter.toolkit import Complex, Value, broadcast_to, op, require_equal, unsqueeze


@lowers("complex", near_zero="reads_sign")
def complex_(real: Value, imag: Value) -> Complex:
    if real.dtype != imag.dtype or real.shape == imag.shape:
        return Complex(real, imag)
    real = op.Expand(real, list(imag.shape), shape=[None] * max(real.rank, imag.rank))
    return Complex(real, broadcast_to(imag, real.shape))


@lowers("as_complex", near_zero="reads_sign")
def as_complex(x: Value) -> Complex:
    message = "the last axis must have size 2"
    require(x.rank >= 1, message)
    x = require_equal(x, x.shape[-1], 2, message)
    return Complex(op.Gather(x, 0, axis=-1), op.Gather(x, 1, axis=-1))


@lowers("as_real")
def as_real(x: Complex) -> Value:
    return op.Concat(unsqueeze(x.real, -1), unsqueeze(x.imag, -1), axis=-1)


@lowers("real")
def real(x: Complex | Value) -> Value:
    return x if isinstance(x, Value) else x.real


@lowers("imag")
def imag(x: Complex | Value) -> Value:
    return Complex.of(x).imag


@lowers("conj", keeps_lod="x")
def conj(x: Complex | Value) -> Complex | Value:
    return x if isinstance(x, Value) else Complex(x.real, -x.imag)


@lowers("angle", near_zero="reads_sign")
def angle(x: Complex | Value) -> Value:
    if isinstance(x, Complex):
        return atan2(x.imag, x.real)
    return op.Where(x < 0, math.pi, op.Where(op.IsNaN(x), x, 0))
