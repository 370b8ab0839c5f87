"""Systems of linear equations, and least squares."""

from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.linalg.operands import (
    as_matrices,
    as_pivots,
    as_right_side,
    as_square,
    with_batch,
)
from paddleops.converter.toolkit import (
    Scalar,
    Value,
    branch,
    cast,
    fail_if,
    full,
    op,
    require_equal,
    reshape,
    slice_axis,
    squeeze,
    unsqueeze,
    with_shape,
)
from paddleops.converter.toolkit.elementary import any_true
from paddleops.converter.toolkit.linalg.elimination import factor_lu, substitute, swap_rows
from paddleops.converter.toolkit.linalg.householder import QR, factor_qr
from paddleops.converter.toolkit.linalg.matrices import (
    count_along_last,
    identity,
    largest_magnitude,
    main_diagonal,
    pad_to,
    sum_along,
    transposed,
)
from paddleops.converter.toolkit.linalg.spectral import decompose_singular

Driver = Literal["gels", "gelsy", "gelsd", "gelss"]
# Paddle's gelsy takes its column order from stale memory. That matters once `rcond` drops a
# singular value that is more than noise, as a share of the largest.
_LARGEST_GELSY_CUT = 1e-4


@lowers("solve", keeps_lod="x")
def solve(x: Value, y: Value) -> Value:
    a = as_square(x)
    y, is_vector = _read_right_side(x, y)
    b = as_right_side(unsqueeze(y, -1) if is_vector else y, x)
    *batch, size, count = b.shape
    both = op.Concat(with_batch(a, batch), b, axis=-1, shape=[*batch, size, size + count])
    packed, _ = factor_lu(both)
    u, b = slice_axis(packed, 0, size, -1), slice_axis(packed, size, size + count, -1)
    solution = with_shape(substitute(u, b, upper=True), [*batch, size, count])
    solution = fail_if(solution, op.Equal(main_diagonal(u), 0), "a matrix is singular")
    return cast(squeeze(solution, -1) if is_vector else solution, x.dtype)


def _read_right_side(x: Value, y: Value) -> tuple[Value, bool]:
    """y, and whether it holds vectors, as it does in Paddle if its shape is `x.shape[:-1]`.

    The result's rank hangs on that, so it is settled now, and checked when the model runs.
    """
    if y.rank == 1 or y.rank != x.rank - 1:
        return y, y.rank == 1
    pairs = list(zip(x.shape, y.shape, strict=False))
    if any(isinstance(a, int) and isinstance(b, int) and a != b for a, b in pairs):
        return y, False
    rows = x.shape[-1], y.shape[-2]
    is_no_matrix = all(isinstance(size, int) for size in rows) and rows[0] != rows[1]
    is_vector = is_no_matrix or all(isinstance(a, int) == isinstance(b, int) for a, b in pairs)
    differs = any_true(~op.Equal(cast(x.shape[:-1], INT64), cast(y.shape, INT64)))
    if is_vector:
        return fail_if(y, differs, "Y must hold one vector for each matrix"), True
    return fail_if(y, ~differs, "at this batch size Paddle would take Y for vectors"), False


@lowers("triangular_solve", keeps_lod="x")
def triangular_solve(
    x: Value, y: Value, *, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Value:
    a = transposed(as_square(x)) if transpose else as_square(x)
    solution = substitute(a, as_right_side(y, x), upper=upper != transpose, unit=unitriangular)
    return cast(solution, x.dtype)


@lowers("cholesky_solve", keeps_lod="x")
def cholesky_solve(x: Value, y: Value, *, upper: bool = False) -> Value:
    lower = transposed(as_square(y)) if upper else as_square(y)
    half = substitute(lower, as_right_side(x, y), upper=False)
    return cast(substitute(transposed(lower), half, upper=True), x.dtype)


@lowers("lu_solve", roles={"pivots": "pivots"})
def lu_solve(b: Value, lu: Value, pivots: Value, *, trans: Literal["N", "T", "C"] = "N") -> Value:
    a, x, swaps = as_square(lu), as_right_side(b, lu), as_pivots(pivots, lu)
    swaps = require_equal(swaps, swaps.shape[-1], a.shape[-1], "each row needs a pivot")
    if trans == "N":
        x = substitute(a, swap_rows(x, swaps), upper=False, unit=True)
        return cast(substitute(a, x, upper=True), b.dtype)
    x = substitute(transposed(a), x, upper=False)
    x = substitute(transposed(a), x, upper=True, unit=True)
    return cast(swap_rows(x, swaps, undo=True), b.dtype)


@lowers("lstsq")
def lstsq(
    x: Value, y: Value, rcond: Scalar = 0, *, driver: Driver = "gels", all_residuals: bool = False
) -> tuple[Value | None, ...]:
    """The solution, residuals, rank and singular values, as far as the driver gives them."""
    a, batches = as_matrices(x), "both sides must have the same batch"
    require(x.rank == y.rank, batches)
    for size, wanted in zip(y.shape[:-2], x.shape, strict=False):
        y = require_equal(y, size, wanted, batches)
    b = as_right_side(y, x)
    *batch, rows, columns = a.shape
    has_residuals = rows > columns
    rank = values = None
    if driver == "gels":
        solution = _solve_full_rank(a, b)
    else:
        solution, kept, values = _solve_by_svd(a, b, _cutoff(rcond, driver, x))
        if driver == "gelsy":
            is_cut = ~kept & (values > largest_magnitude(values, -1) * _LARGEST_GELSY_CUT)
            message = "rcond drops part of a matrix, which gelsy does erratically. Use gelsd."
            solution = fail_if(solution, is_cut, message)
        rank = cast(count_along_last(kept), INT32)
        values = None if driver == "gelsy" else cast(values, x.dtype)
        if not all_residuals and has_residuals is not False:
            has_residuals = driver != "gelsy" and ~any_true(~kept) & has_residuals

    def residuals() -> list[Value]:
        errors = a @ solution - b
        return [cast(reshape(sum_along(errors * errors, -2), [*batch, b.shape[-1]]), x.dtype)]

    (squares,) = branch(has_residuals, residuals, lambda: [full([0], 0, x.dtype)])
    return cast(solution, x.dtype), squares, rank, values


def _cutoff(rcond: Scalar, driver: Driver, x: Value) -> Value:
    """LAPACK takes the machine's precision in place of an `rcond` that is out of range."""
    given, epsilon = cast(cast(rcond, x.dtype), FLOAT64), float(np.finfo(x.dtype).eps)
    if driver == "gelsd":
        return op.Where((given > 0) & (given < 1), given, epsilon / 2)
    return op.Where(given < 0, epsilon, given)


def _solve_by_svd(a: Value, b: Value, cutoff: Value) -> tuple[Value, Value, Value]:
    """The shortest solution, which singular values it keeps, and all of them."""
    u, values, vt = decompose_singular(a)
    kept = values > largest_magnitude(values, -1) * cutoff
    weights = op.Where(unsqueeze(kept, -1), (transposed(u) @ b) / unsqueeze(values, -1), 0)
    shape = [*a.shape[:-2], a.shape[-1], b.shape[-1]]
    return with_shape(transposed(vt) @ weights, shape), kept, values


def _solve_full_rank(a: Value, b: Value) -> Value:
    *batch, rows, columns = a.shape
    shape = [*batch, columns, b.shape[-1]]
    # LAPACK answers 0 for a matrix of zeros, where any other loss of rank is an error.
    is_zero = op.Equal(sum_along(sum_along(op.Abs(a), -1), -2), 0)
    a = op.Where(is_zero, identity([], rows, columns), a, shape=a.shape)
    b = op.Where(is_zero, 0, b, shape=b.shape)

    def tall() -> list[Value]:
        qr = factor_qr(a)
        projected = slice_axis(qr.apply_q(b, transpose=True), 0, columns, -2)
        return [substitute(_regular_r(qr), projected, upper=True)]

    def wide() -> list[Value]:
        qr = factor_qr(transposed(a))
        short = substitute(transposed(_regular_r(qr)), b, upper=False)
        return [qr.apply_q(pad_to(short, shape[-2:]))]

    return with_shape(branch(rows >= columns, tall, wide)[0], shape)


def _regular_r(qr: QR) -> Value:
    """R, unless all that a column adds to the earlier ones is rounding error."""
    r, noise = qr.reduced_r, cast(qr.r.shape[-2], FLOAT64) * float(np.finfo(np.float64).eps)
    is_lost = unsqueeze(op.Abs(main_diagonal(r)), -2) <= largest_magnitude(r, -2) * noise
    return fail_if(r, is_lost, "the driver gels needs matrices of full rank")
