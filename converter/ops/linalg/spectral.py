"""Eigenvalues of symmetric matrices, singular values, and the rank that they give."""

from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import INT64, DType
from paddleops.converter.ops import lowers
from paddleops.converter.ops.linalg.operands import as_matrices, as_square
from paddleops.converter.toolkit import Value, cast, maximum, op, unsqueeze
from paddleops.converter.toolkit.linalg.matrices import count_along_last, largest_magnitude
from paddleops.converter.toolkit.linalg.spectral import decompose_singular, decompose_symmetric


@lowers("eigh", discontinuous=True)
def eigh(x: Value, *, UPLO: Literal["L", "U"] = "L") -> tuple[Value, ...]:  # noqa: N803
    return tuple(cast(y, x.dtype) for y in decompose_symmetric(as_square(x), upper=UPLO == "U"))


@lowers("eigvalsh")
def eigvalsh(x: Value, *, uplo: Literal["L", "U"] = "L") -> Value:
    return eigh(x, UPLO=uplo)[0]


@lowers("svd", discontinuous=True)
def svd(x: Value, *, full_matrices: bool = False) -> tuple[Value, ...]:
    factors = decompose_singular(as_matrices(x), full_matrices=full_matrices)
    return tuple(cast(factor, x.dtype) for factor in factors)


@lowers("svdvals")
def svdvals(x: Value) -> Value:
    return svd(x)[1]


@lowers("matrix_rank")
def matrix_rank(
    x: Value,
    *,
    tol: float = 0,
    use_default_tol: bool = True,
    hermitian: bool = False,
    dtype: DType = INT64,
) -> Value:
    atol = cast(0 if use_default_tol else tol, x.dtype)
    return matrix_rank_tol(
        x, atol, use_default_tol=use_default_tol, hermitian=hermitian, dtype=dtype
    )


@lowers("matrix_rank_tol")
def matrix_rank_tol(
    x: Value,
    atol_tensor: Value,
    *,
    use_default_tol: bool = True,
    hermitian: bool = False,
    dtype: DType = INT64,
) -> Value:
    rtol = _default_rtol(x) if use_default_tol else cast(0, x.dtype)
    return matrix_rank_atol_rtol(x, atol_tensor, rtol, hermitian=hermitian, dtype=dtype)


@lowers("matrix_rank_atol_rtol")
def matrix_rank_atol_rtol(
    x: Value,
    atol: Value,
    rtol: Value | None = None,
    *,
    hermitian: bool = False,
    dtype: DType = INT64,
) -> Value:
    values = op.Abs(eigvalsh(x)) if hermitian else svdvals(x)
    if rtol is None:
        rtol = op.Where(op.Equal(atol, 0), _default_rtol(x), 0)
    relative = unsqueeze(rtol, -1) * largest_magnitude(values, -1)
    counts = (values > unsqueeze(atol, -1)) & (values > relative) & (values > 0)
    return cast(count_along_last(counts), dtype)


def _default_rtol(x: Value) -> Value:
    rows, columns = as_matrices(x).shape[-2:]
    return cast(maximum(rows, columns), x.dtype) * float(np.finfo(x.dtype).eps)
