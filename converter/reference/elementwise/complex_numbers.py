"""Making complex numbers, and taking them apart."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


@computes("complex")
def complex_(real: Array, imag: Array) -> Array:
    z = np.empty(np.broadcast_shapes(real.shape, imag.shape), np.result_type(real, np.complex64))
    z.real, z.imag = real, imag
    return z


@computes("as_complex")
def as_complex(x: Array) -> Array:
    require(x.shape[-1:] == (2,), "the last axis must have size 2")
    return complex_(x[..., 0], x[..., 1])


@computes("as_real", takes_complex=True)
def as_real(x: Array) -> Array:
    return np.stack([x.real, x.imag], -1)


@computes("real", takes_complex=True)
def real(x: Array) -> Array:
    return x.real


@computes("imag", takes_complex=True)
def imag(x: Array) -> Array:
    return x.imag


@computes("conj", keeps_lod="x", takes_complex=True)
def conj(x: Array) -> Array:
    return x.conj()


@computes("angle", takes_complex=True)
def angle(x: Array) -> Array:
    # Adding 0 turns a real -0 into 0, whose angle is 0.
    return np.asarray(np.angle(x if np.iscomplexobj(x) else x + 0), x.real.dtype)
