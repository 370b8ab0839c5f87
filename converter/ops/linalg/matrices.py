"""Functions of whole matrices: trace, determinant, inverse and powers."""

from paddleops.converter.base.dtypes import is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.reduction.reductions import sum_
from paddleops.converter.ops.tensor.diagonals import diagonal
from paddleops.converter.toolkit import Value, axis_of, op, require_equal
from paddleops.converter.toolkit.gauss_jordan import identity_like, invert

_NOT_SQUARE = "the matrices must be square"


@lowers("trace", on_complex=overloads.linear)
def trace(
    x: Value, *, offset: int = 0, axis1: int = 0, axis2: int = 1, sorts_axes: bool = False
) -> Value:
    if sorts_axes:
        axis1, axis2 = sorted(axis_of(axis, x.rank) for axis in (axis1, axis2))
    return sum_(diagonal(x, offset=offset, axis1=axis1, axis2=axis2), [-1], dtype=x.dtype)


def _square(x: Value) -> Value:
    require(is_float(x.dtype), f"it needs a float dtype, not {x.dtype}")
    require(x.rank >= 2, f"it needs matrices, not rank {x.rank}")
    return require_equal(x, x.shape[-2], x.shape[-1], _NOT_SQUARE)


@lowers("det")
def det(x: Value) -> Value:
    return op.Det(_square(x))


@lowers("inverse", keeps_lod="x")
def inverse(x: Value) -> Value:
    return invert(_square(x))


@lowers("matrix_power", keeps_lod="x")
def matrix_power(x: Value, *, n: int) -> Value:
    if n == 0:
        x = _square(x)  # only its shape is read, so the result needs the check too
        return require_equal(identity_like(x), x.shape[-2], x.shape[-1], _NOT_SQUARE)
    result = base = inverse(x) if n < 0 else _square(x)
    for bit in f"{abs(n):b}"[1:]:
        result = result @ result
        if bit == "1":
            result = result @ base
    return result
