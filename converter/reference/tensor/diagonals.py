"""Diagonals and triangles."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


@computes("diagonal", takes_complex=True)
def diagonal(x: Array, *, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    return x.diagonal(offset, axis1, axis2)


@computes("diag", takes_complex=True)
def diag(x: Array, *, offset: int = 0, padding_value: float = 0) -> Array:
    y = np.diag(np.atleast_1d(x), offset)
    if y.ndim == 2:
        y[~np.eye(len(y), k=offset, dtype=bool)] = padding_value
    return y


@computes("diag_embed")
def diag_embed(x: Array, *, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Array:
    side = x.shape[-1] + abs(offset)
    zeros = np.moveaxis(np.zeros((*x.shape[:-1], side, side), x.dtype), (-2, -1), (dim1, dim2))
    return fill_diagonal_tensor(zeros, x, offset=offset, dim1=dim1, dim2=dim2)


@computes("fill_diagonal_tensor", takes_complex=True)
def fill_diagonal_tensor(
    x: Array, y: Array, *, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Array:
    filled = x.copy()
    view = filled.diagonal(offset, dim1, dim2)
    fits = y.size == view.size and np.atleast_1d(y).shape[-1] == view.shape[-1]
    require(fits, "Y must have a row as long as the diagonal for each matrix")
    view.setflags(write=True)
    view[...] = y.reshape(view.shape)
    return filled


@computes("fill_diagonal")
def fill_diagonal(x: Array, *, value: float = 0.0, offset: int = 0, wrap: bool = False) -> Array:
    require(x.ndim >= 2, "X must have at least rank 2")
    filled, width = x.copy(), x.shape[1]
    step = sum(filled.strides) // x.itemsize
    for place in range(x.size)[: None if wrap else width**2 : step or 1]:
        if 0 <= place % width + offset < width:
            filled.flat[place + offset] = value
    return filled


@computes("tril", keeps_lod="x", takes_complex=True)
def tril(x: Array, *, diagonal: int = 0) -> Array:
    return np.tril(x, diagonal)


@computes("triu", keeps_lod="x", takes_complex=True)
def triu(x: Array, *, diagonal: int = 0) -> Array:
    return np.triu(x, diagonal)
