"""The Cholesky, LU and QR factorisations, and the logarithm of the determinant."""

from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.linalg.operands import as_matrices, as_square, row_orders


@computes("cholesky")
def cholesky(x: Array, *, upper: bool = False) -> Array:
    """Column by column, since LAPACK may raise for a NaN that Paddle passes on."""
    a = as_square(x).swapaxes(-1, -2) if upper else as_square(x)
    lower = np.zeros_like(a)
    for k in range(a.shape[-1]):
        column = a[..., k:, k] - (lower[..., k:, :k] * lower[..., k : k + 1, :k]).sum(-1)
        require(not (column[..., 0] <= 0).any(), "a matrix is not positive definite")
        lower[..., k:, k] = column / np.sqrt(column[..., :1])
    return (lower.swapaxes(-1, -2) if upper else lower).astype(x.dtype)


@computes("lu")
def lu(x: Array, *, pivot: bool = True, always_batched: bool = False) -> tuple[Array, Array, Array]:
    """Doolittle's method: each column of L and row of U comes from the finished ones."""
    require(pivot, "Paddle has no CPU kernel for it without pivoting")
    packed, steps = as_matrices(x), min(x.shape[-2:])
    pivots, infos = np.zeros((*x.shape[:-2], steps), np.int32), np.zeros(x.shape[:-2], np.int32)
    for index in np.ndindex(x.shape[:-2]):
        a = packed[index]
        for k in range(steps):
            a[k:, k] -= a[k:, :k] @ a[:k, k]
            best = k + int(np.abs(a[k:, k]).argmax())
            a[[k, best]], pivots[index][k] = a[[best, k]], best + 1
            a[k, k + 1 :] -= a[k, :k] @ a[:k, k + 1 :]
            if a[k, k]:
                a[k + 1 :, k] /= a[k, k]
            elif not infos[index]:
                infos[index] = k + 1
    return packed.astype(x.dtype), pivots, np.atleast_1d(infos) if always_batched else infos


@computes("lu_unpack")
def lu_unpack(
    x: Array, y: Array, *, unpack_ludata: bool = True, unpack_pivots: bool = True
) -> tuple[Array | None, ...]:
    rows, columns = as_matrices(x).shape[-2:]
    permutation = lower = upper = None
    if unpack_pivots:
        permutation = np.eye(rows, dtype=x.dtype)[row_orders(y, x)].swapaxes(-1, -2)
    if unpack_ludata:
        lower = (np.tril(x, -1) + np.eye(rows, columns, dtype=x.dtype))[..., :rows]
        upper = np.triu(x)[..., :columns, :]
    return permutation, lower, upper


@computes("qr")
def qr(
    x: Array, *, mode: Literal["reduced", "complete", "r"] = "reduced"
) -> tuple[Array | None, Array]:
    q, r = np.linalg.qr(as_matrices(x), "complete" if mode == "complete" else "reduced")
    return None if mode == "r" else q.astype(x.dtype), r.astype(x.dtype)


@computes("slogdet_v2")
def slogdet_v2(x: Array) -> tuple[Array, Array]:
    sign, logarithm = np.linalg.slogdet(as_square(x))
    return np.where(np.isnan(logarithm), 0, sign).astype(x.dtype), logarithm.astype(x.dtype)


@computes("slogdet")
def slogdet(x: Array, *, always_batched: bool = False) -> Array:
    both = np.stack(slogdet_v2(x))
    return both[:, None] if always_batched and x.ndim == 2 else both
