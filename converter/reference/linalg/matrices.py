"""Functions of whole matrices: trace, determinant, inverse and powers."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.reference import computes
from paddleops.converter.reference.reduction.reductions import to_accumulator


@computes("trace", takes_complex=True)
def trace(
    x: Array, *, offset: int = 0, axis1: int = 0, axis2: int = 1, sorts_axes: bool = False
) -> Array:
    if sorts_axes and axis1 % x.ndim > axis2 % x.ndim:
        offset = -offset
    return np.asarray(np.trace(to_accumulator(x), offset, axis1, axis2)).astype(x.dtype)


@computes("det")
def det(x: Array) -> Array:
    return np.asarray(np.linalg.det(to_accumulator(x))).astype(x.dtype)


@computes("inverse", keeps_lod="x")
def inverse(x: Array) -> Array:
    return np.linalg.inv(to_accumulator(x)).astype(x.dtype)


@computes("matrix_power", keeps_lod="x")
def matrix_power(x: Array, *, n: int) -> Array:
    return np.linalg.matrix_power(to_accumulator(x), n).astype(x.dtype)
