"""Products of matrices and vectors."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.reduction.reductions import to_accumulator


@computes("mul", "matmul_with_flatten", keeps_lod="x")
def mul(x: Array, y: Array, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1) -> Array:
    rows, columns = x.shape[:x_num_col_dims], y.shape[y_num_col_dims:]
    matrix = y.reshape(np.prod(y.shape[:y_num_col_dims]), np.prod(columns))
    return (x.reshape(np.prod(rows), len(matrix)) @ matrix).reshape(*rows, *columns).astype(x.dtype)


@computes("matmul", "bmm", keeps_lod="x", takes_complex=True)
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


@computes("mv", keeps_lod="x", takes_complex=True)
def mv(x: Array, vec: Array) -> Array:
    return matmul(x, vec)


@computes("dot", takes_complex=True)
def dot(x: Array, y: Array, *, keepdim: bool = False) -> Array:
    return np.asarray((x * y).sum(-1, keepdims=keepdim), x.dtype)


@computes("addmm", "baddbmm", keeps_lod="input")
def addmm(input: Array, x: Array, y: Array, *, beta: float = 1, alpha: float = 1) -> Array:
    kept, added = np.where(beta, beta * input, 0), np.where(alpha, alpha * (x @ y), 0)
    return (kept + added).astype(x.dtype)


@computes("multi_dot")
def multi_dot(x: Sequence[Array]) -> Array:
    return np.asarray(np.linalg.multi_dot(x))


@computes("kron", takes_complex=True)
def kron(x: Array, y: Array) -> Array:
    return np.kron(x, y)


@computes("cross", keeps_lod="x", takes_complex=True)
def cross(x: Array, y: Array, *, axis: int = 9) -> Array:
    axis = x.shape.index(3) if axis == 9 else axis
    require(x.shape[axis] == 3, "it needs an axis of size 3")
    return np.cross(x, y, axis=axis)


@computes("bilinear", keeps_lod="x")
def bilinear(x: Array, y: Array, weight: Array, bias: Array | None) -> Array:
    result = np.einsum("bi,oij,bj->bo", x, weight, y, optimize=True)
    return np.asarray(result if bias is None else result + bias)


@computes("einsum", takes_complex=True)
def einsum(x: Sequence[Array], *, equation: str) -> Array:
    left, arrow, right = equation.partition("->")
    if arrow and "..." in left and "..." not in right:
        # NumPy does not sum over the axes of an ellipsis.
        kept = np.einsum(f"{left}->...{right}", *x, optimize=True)
        return np.asarray(kept.sum(tuple(range(kept.ndim - len(right.strip())))), x[0].dtype)
    return np.asarray(np.einsum(equation, *x, optimize=True), x[0].dtype)


@computes("linear_v2", keeps_lod="input")
def linear(input: Array, weight: Array, bias: Array, *, transpose_weight: bool = False) -> Array:
    columns = weight.T if transpose_weight else weight
    return (np.tensordot(to_accumulator(input), columns, 1) + bias).astype(input.dtype)
