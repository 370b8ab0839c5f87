"""Arithmetic on each element, with broadcasting."""

from collections.abc import Callable
from functools import partial

from paddleops.converter.errors import require
from paddleops.converter.graph import Scalar, Value, cast, op, reshape, unsqueeze
from paddleops.converter.ops import lowers
from paddleops.converter.ops.operands import as_number, promoted, widened

Binary = Callable[[Value, Value], Value]


@lowers("align_axis", keeps_lod="x")
def align_axis(x: Value, other: Value, *, axis: int) -> Value:
    """If x has the lower rank, make it broadcast against `other` from that one's axis onwards."""
    spare = other.rank - x.rank
    start = axis if axis >= 0 else spare + axis + 1
    if spare < 0 or start == spare or x.rank == 0:
        return x
    misfit = f"the operands do not fit at axis {axis}"
    if spare == 0:
        sizes = zip(x.shape, other.shape, strict=True)
        require(all(a == b for a, b in sizes if isinstance(a, int) and isinstance(b, int)), misfit)
        return x
    require(0 <= start < other.rank, misfit)
    if start < spare:
        return unsqueeze(x, *range(x.rank, other.rank - start))
    # Trailing sizes of 1 may overhang.
    kept = other.rank - start
    require(all(size == 1 for size in x.shape[kept:]), misfit)
    return reshape(x, x.shape[:kept])


def _binary(function: Binary, x: Value, y: Value) -> Value:
    x, y = promoted(x, y)
    return cast(function(as_number(x), as_number(y)), x.dtype)


_BINARY: dict[str, Binary] = {
    "add": op.Add,
    "subtract": op.Sub,
    "multiply": op.Mul,
    "divide": op.Div,
}
for _type, _function in _BINARY.items():
    lowers(_type, keeps_lod="x")(partial(_binary, _function))


@lowers("scale", keeps_lod="x")
def scale(
    x: Value, scale: Scalar = 1.0, *, bias: Scalar = 0.0, bias_after_scale: bool = True
) -> Value:
    if (scale, bias) == (1, 0):
        return x
    wide = widened(x)
    factor, shift = cast(scale, wide.dtype), cast(bias, wide.dtype)
    return cast(wide * factor + shift if bias_after_scale else (wide + shift) * factor, x.dtype)


@lowers("increment", keeps_lod="x")
def increment(x: Value, *, value: float = 1.0) -> Value:
    return x + cast(value, x.dtype)
