"""Systems of linear equations, and least squares."""

from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error, require
from paddleops.converter.reference import computes
from paddleops.converter.reference.linalg.operands import (
    as_finite,
    as_matrices,
    as_square,
    row_orders,
)

Driver = Literal["gels", "gelsy", "gelsd", "gelss"]


def _right_side(b: Array, a: Array) -> Array:
    require(a.dtype == b.dtype, f"the operands must have one dtype, not {a.dtype} and {b.dtype}")
    b = as_matrices(b)
    require(a.shape[-2] == b.shape[-2], "both sides must have as many rows")
    return np.broadcast_to(b, np.broadcast_shapes(a.shape[:-2], b.shape[:-2]) + b.shape[-2:])


def _substitute(a: Array, b: Array, *, upper: bool, unit: bool = False) -> Array:
    """Row by row, since LAPACK would raise for a 0 on the diagonal, and Paddle divides by it."""
    x, size = np.zeros(b.shape), a.shape[-1]
    for k in reversed(range(size)) if upper else range(size):
        known = slice(k + 1, size) if upper else slice(k)
        rest = b[..., k, :] - (a[..., k, known, None] * x[..., known, :]).sum(-2)
        x[..., k, :] = rest if unit else rest / a[..., k, k, None]
    return x


@computes("solve", keeps_lod="x")
def solve(x: Array, y: Array) -> Array:
    is_vector = y.ndim == 1 or y.shape == x.shape[:-1]
    try:
        solution = np.linalg.solve(as_square(x), _right_side(y[..., None] if is_vector else y, x))
    except np.linalg.LinAlgError as error:
        raise Error("a matrix is singular") from error
    return (solution[..., 0] if is_vector else solution).astype(x.dtype)


@computes("triangular_solve", keeps_lod="x")
def triangular_solve(
    x: Array, y: Array, *, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Array:
    a = as_square(x).swapaxes(-1, -2) if transpose else as_square(x)
    solution = _substitute(a, _right_side(y, x), upper=upper != transpose, unit=unitriangular)
    return solution.astype(x.dtype)


@computes("cholesky_solve", keeps_lod="x")
def cholesky_solve(x: Array, y: Array, *, upper: bool = False) -> Array:
    u = as_square(y) if upper else as_square(y).swapaxes(-1, -2)
    half = _substitute(u.swapaxes(-1, -2), _right_side(x, y), upper=False)
    return _substitute(u, half, upper=True).astype(x.dtype)


@computes("lu_solve")
def lu_solve(b: Array, lu: Array, pivots: Array, *, trans: Literal["N", "T", "C"] = "N") -> Array:
    a, x = as_square(lu), _right_side(b, lu)
    require(pivots.shape == lu.shape[:-1], "each row needs a pivot")
    order = np.broadcast_to(row_orders(pivots, lu)[..., None], x.shape)
    if trans == "N":
        x = _substitute(a, np.take_along_axis(x, order, -2), upper=False, unit=True)
        return _substitute(a, x, upper=True).astype(b.dtype)
    a = a.swapaxes(-1, -2)
    x = _substitute(a, _substitute(a, x, upper=False), upper=True, unit=True)
    return np.take_along_axis(x, order.argsort(-2), -2).astype(b.dtype)


@computes("lstsq")
def lstsq(
    x: Array, y: Array, rcond: float = 0, *, driver: Driver = "gels", all_residuals: bool = False
) -> tuple[Array | None, ...]:
    a, b = as_matrices(x), _right_side(y, x)
    require(x.shape[:-2] == y.shape[:-2], "both sides must have the same batch")
    batch, (rows, columns) = a.shape[:-2], a.shape[-2:]
    solution = np.zeros((*batch, columns, b.shape[-1]))
    rank = values = None
    has_residuals = rows > columns
    if driver == "gels":
        for index in np.ndindex(batch):
            if a[index].any():
                solution[index] = _solve_full_rank(a[index], b[index])
    else:
        cutoff, epsilon = float(x.dtype.type(rcond)), float(np.finfo(x.dtype).eps)
        if driver == "gelsd" and not 0 < cutoff < 1:
            cutoff = epsilon / 2
        cutoff = epsilon if cutoff < 0 else cutoff
        solution = np.linalg.pinv(as_finite(a), cutoff) @ b
        spectrum = np.linalg.svd(a, compute_uv=False)
        rank = (spectrum > cutoff * spectrum[..., :1]).sum(-1, np.int32)
        shares = spectrum / spectrum[..., :1]
        is_erratic = driver == "gelsy" and ((shares > 1e-4) & (shares <= cutoff)).any()
        require(not is_erratic, "rcond drops part of a matrix, which gelsy does erratically")
        values = None if driver == "gelsy" else spectrum.astype(x.dtype)
        has_residuals &= all_residuals or (driver != "gelsy" and bool((rank == columns).all()))
    residuals = np.square(a @ solution - b).sum(-2) if has_residuals else np.zeros(0)
    return solution.astype(x.dtype), residuals.astype(x.dtype), rank, values


def _solve_full_rank(a: Array, b: Array) -> Array:
    is_tall = a.shape[0] >= a.shape[1]
    q, r = np.linalg.qr(a if is_tall else a.T)
    noise = max(a.shape) * np.finfo(np.float64).eps * np.abs(r).max(0)
    require(not (np.abs(r.diagonal()) <= noise).any(), "the driver gels needs full rank")
    if is_tall:
        return _substitute(r, q.T @ b, upper=True)
    return q @ _substitute(r.T, b, upper=False)
