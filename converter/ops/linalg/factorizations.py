"""The Cholesky, LU and QR factorisations, and the logarithm of the determinant."""

from typing import Literal

from paddleops.converter.base.dtypes import FLOAT64, INT32
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.linalg.operands import as_matrices, as_pivots, as_square
from paddleops.converter.toolkit import Value, cast, minimum, op, reshape, slice_axis, unsqueeze
from paddleops.converter.toolkit.linalg.elimination import factor_cholesky, factor_lu, swap_rows
from paddleops.converter.toolkit.linalg.householder import factor_qr
from paddleops.converter.toolkit.linalg.matrices import (
    column_numbers,
    count_along_last,
    identity,
    main_diagonal,
    row_numbers,
    sum_along,
    transposed,
)


@lowers("cholesky", roles={"x": "positive_definite"})
def cholesky(x: Value, *, upper: bool = False) -> Value:
    if upper:
        return cast(transposed(factor_cholesky(transposed(as_square(x)))), x.dtype)
    return cast(factor_cholesky(as_square(x)), x.dtype)


@lowers("lu", discontinuous=True)
def lu(x: Value, *, pivot: bool = True, always_batched: bool = False) -> tuple[Value, Value, Value]:
    require(pivot, "Paddle has no CPU kernel for it without pivoting")
    packed, pivots = factor_lu(as_matrices(x))
    is_zero = op.Equal(main_diagonal(packed), 0)
    zeros_so_far = op.CumSum(cast(is_zero, FLOAT64), is_zero.rank - 1)
    # The number, from 1, of the first pivot that is 0. Without one, it wraps round to 0.
    info = (count_along_last(op.Equal(zeros_so_far, 0)) + 1) % (pivots.shape[-1] + 1)
    info = unsqueeze(info, 0) if always_batched and x.rank == 2 else info
    return cast(packed, x.dtype), cast(pivots + 1, INT32), cast(info, INT32)


@lowers("lu_unpack", roles={"y": "pivots"})
def lu_unpack(
    x: Value, y: Value, *, unpack_ludata: bool = True, unpack_pivots: bool = True
) -> tuple[Value | None, ...]:
    *batch, rows, columns = as_matrices(x).shape
    permutation = lower = upper = None
    if unpack_pivots:
        ones = identity(batch, rows, rows)
        permutation = cast(swap_rows(ones, as_pivots(y, x), undo=True), x.dtype)
    if unpack_ludata:
        size, is_lower = minimum(rows, columns), row_numbers(x) > column_numbers(x)
        ones = cast(identity([], rows, columns), x.dtype)
        lower = slice_axis(op.Where(is_lower, x, ones, shape=x.shape), 0, size, -1)
        upper = slice_axis(op.Where(is_lower, 0, x, shape=x.shape), 0, size, -2)
    return permutation, lower, upper


@lowers("qr", discontinuous=True)
def qr(
    x: Value, *, mode: Literal["reduced", "complete", "r"] = "reduced"
) -> tuple[Value | None, Value]:
    factors = factor_qr(as_matrices(x))
    r = factors.r if mode == "complete" else factors.reduced_r
    return None if mode == "r" else cast(factors.q(r.shape[-2]), x.dtype), cast(r, x.dtype)


@lowers("slogdet_v2")
def slogdet_v2(x: Value) -> tuple[Value, Value]:
    packed, pivots = factor_lu(as_square(x))
    diagonal = main_diagonal(packed)
    logarithm = reshape(sum_along(op.Log(op.Abs(diagonal)), -1), x.shape[:-2])
    flips = count_along_last(op.Xor(diagonal < 0, pivots > column_numbers(packed)))
    # The comparison fails for a singular matrix and for NaN, whose sign is 0 in Paddle.
    sign = op.Where(logarithm > -float("inf"), cast(1 - 2 * (flips % 2), x.dtype), 0)
    return sign, cast(logarithm, x.dtype)


@lowers("slogdet")
def slogdet(x: Value, *, always_batched: bool = False) -> Value:
    parts = slogdet_v2(unsqueeze(x, 0) if always_batched and x.rank == 2 else x)
    return op.Concat(*(unsqueeze(part, 0) for part in parts), axis=0)
