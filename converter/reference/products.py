"""Products of matrices and vectors."""

import numpy as np

from paddleops.converter.dtypes import Array
from paddleops.converter.reference import computes


@computes("mul", keeps_lod="x")
def mul(x: Array, y: Array, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1) -> Array:
    rows, columns = x.shape[:x_num_col_dims], y.shape[y_num_col_dims:]
    matrix = y.reshape(np.prod(y.shape[:y_num_col_dims]), np.prod(columns))
    return (x.reshape(np.prod(rows), len(matrix)) @ matrix).reshape(*rows, *columns).astype(x.dtype)


@computes("matmul", keeps_lod="x")
def matmul(
    x: Array,
    y: Array,
    *,
    transpose_x: bool = False,
    transpose_y: bool = False,
    alpha: float = 1,
    transpose_vectors: bool = False,
) -> Array:
    if transpose_x and (x.ndim > 1 or transpose_vectors):
        x = np.atleast_2d(x).swapaxes(-1, -2)
    if transpose_y and (y.ndim > 1 or transpose_vectors):
        y = y.swapaxes(-1, -2) if y.ndim > 1 else y[None]
    return np.asarray(x @ y * np.asarray(alpha, x.dtype), x.dtype)
