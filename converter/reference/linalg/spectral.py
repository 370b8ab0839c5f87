"""Eigenvalues of symmetric matrices, singular values, and the rank that they give.

The signs of the vectors are arbitrary, so LAPACK's are changed to those in `docs/limits.md`.
"""

from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import INT64, Array, DType
from paddleops.converter.reference import computes
from paddleops.converter.reference.linalg.operands import as_finite, as_matrices, as_square


def _leading_signs(columns: Array) -> Array:
    """The sign of the first element in each column that is within 0.1% of the largest."""
    if not columns.size:
        return np.ones(1)
    sizes = np.abs(columns)
    first = (sizes >= 0.999 * sizes.max(-2, keepdims=True)).argmax(-2, keepdims=True)
    return np.sign(np.take_along_axis(columns, first, -2))


@computes("eigh")
def eigh(x: Array, *, UPLO: Literal["L", "U"] = "L") -> tuple[Array, ...]:  # noqa: N803
    triangle = np.tril if UPLO == "L" else np.triu
    values, vectors = np.linalg.eigh(as_finite(triangle(as_square(x))), UPLO)
    return values.astype(x.dtype), (vectors * _leading_signs(vectors)).astype(x.dtype)


@computes("eigvalsh")
def eigvalsh(x: Array, *, uplo: Literal["L", "U"] = "L") -> Array:
    return eigh(x, UPLO=uplo)[0]


@computes("svd")
def svd(x: Array, *, full_matrices: bool = False) -> tuple[Array, ...]:
    a = as_finite(as_matrices(x))
    rows, columns = a.shape[-2:]
    if rows < columns:
        v, values, ut = svd(x.swapaxes(-1, -2), full_matrices=full_matrices)
        return ut.swapaxes(-1, -2), values, v.swapaxes(-1, -2)
    u, r = np.linalg.qr(a, "complete" if full_matrices else "reduced")
    inner, values, vt = np.linalg.svd(r[..., :columns, :])
    v = vt.swapaxes(-1, -2)
    signs = _leading_signs(v)
    u[..., :columns] = u[..., :columns] @ inner * signs
    return tuple(y.astype(x.dtype) for y in (u, values, (v * signs).swapaxes(-1, -2)))


@computes("svdvals")
def svdvals(x: Array) -> Array:
    return np.linalg.svd(as_finite(as_matrices(x)), compute_uv=False).astype(x.dtype)


@computes("matrix_rank")
def matrix_rank(
    x: Array,
    *,
    tol: float = 0,
    use_default_tol: bool = True,
    hermitian: bool = False,
    dtype: DType = INT64,
) -> Array:
    atol = np.asarray(0 if use_default_tol else tol, x.dtype)
    return _rank(x, atol, _default_rtol(x) * use_default_tol, hermitian).astype(dtype)


@computes("matrix_rank_tol")
def matrix_rank_tol(
    x: Array,
    atol_tensor: Array,
    *,
    use_default_tol: bool = True,
    hermitian: bool = False,
    dtype: DType = INT64,
) -> Array:
    return _rank(x, atol_tensor, _default_rtol(x) * use_default_tol, hermitian).astype(dtype)


@computes("matrix_rank_atol_rtol")
def matrix_rank_atol_rtol(
    x: Array,
    atol: Array,
    rtol: Array | None = None,
    *,
    hermitian: bool = False,
    dtype: DType = INT64,
) -> Array:
    rtol = _default_rtol(x) * (atol == 0) if rtol is None else rtol
    return _rank(x, atol, rtol, hermitian).astype(dtype)


def _default_rtol(x: Array) -> Array:
    return np.asarray(max(as_matrices(x).shape[-2:]) * np.finfo(x.dtype).eps, x.dtype)


def _rank(x: Array, atol: Array, rtol: Array, hermitian: bool) -> Array:
    values = np.abs(eigvalsh(x)) if hermitian else svdvals(x)
    limit = np.maximum(atol, rtol * values.max(-1, initial=0)).clip(0)
    return (values > limit[..., None]).sum(-1)
