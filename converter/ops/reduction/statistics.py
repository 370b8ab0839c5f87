"""Variances, sums that skip NaN or undo a broadcast, and extremes with their places."""

from collections.abc import Sequence
from functools import partial

from paddleops.converter.base.dtypes import FLOAT32, INT64, DType, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.reduction.ranking import argmax, argmin
from paddleops.converter.ops.reduction.reductions import known_axes, max_, min_, reduce_with, sum_
from paddleops.converter.toolkit import Dim, Value, cast, fail_if, op, product, reshape


def _dispersion(
    takes_root: bool,
    x: Value,
    *,
    axis: Sequence[int] = (),
    keepdim: bool = False,
    unbiased: bool = True,
    correction: float = 1,
) -> Value:
    """Paddle's kernel reads only `correction`, whatever `unbiased` says."""
    require(is_float(x.dtype), f"x must have a float dtype, not {x.dtype}")
    wide = x if x.dtype.itemsize > 2 else cast(x, FLOAT32)
    count = cast(product(wide.shape[each] for each in known_axes(wide, axis)), wide.dtype)
    deviations = wide - reduce_with("ReduceMean", wide, axis, keepdim=True)
    freedom = op.Max(count - correction, 0)
    variance = reduce_with("ReduceSum", deviations * deviations, axis, keepdim) / freedom
    return cast(op.Sqrt(variance) if takes_root else variance, x.dtype)


lowers("var")(partial(_dispersion, False))
lowers("std")(partial(_dispersion, True))


@lowers("variance")
def variance(x: Value, *, axis: Sequence[int] = (), keepdim: bool = False) -> Value:
    return _dispersion(False, x, axis=axis, keepdim=keepdim, correction=0)


@lowers("reduce_as", on_complex=overloads.linear_in("x target"))
def reduce_as(x: Value, target: Value) -> Value:
    """The sum over the axes along which the target would broadcast to x."""
    spare = x.rank - target.rank
    require(spare >= 0, f"the target has rank {target.rank}, and x only rank {x.rank}")
    sizes: list[Dim] = [product(x.shape[:spare])]
    summed = [0]
    for size, wanted in zip(x.shape[spare:], target.shape, strict=True):
        if size != wanted:
            # Split the axis in two, of which one has the size 1, and sum over the first.
            is_summed = op.Equal(cast(wanted, INT64), 1)
            fits = is_summed | op.Equal(cast(wanted, INT64), size)
            x = fail_if(x, ~fits, "the target's shape does not broadcast to that of x")
            summed.append(len(sizes))
            sizes.append(op.Where(is_summed, cast(size, INT64), 1))
        sizes.append(wanted)
    return sum_(reshape(x, sizes), summed)


@lowers("nansum")
def nansum(
    x: Value, axis: Sequence[Dim] = (), *, dtype: DType | None = None, keepdim: bool = False
) -> Value:
    numbers = op.Where(op.Equal(x, x), x, 0) if is_float(x.dtype) else x
    return sum_(numbers, axis, dtype=dtype, keepdim=keepdim)


@lowers("max_with_index")
def max_with_index(
    x: Value, dim: int, *, keepdim: bool = False, flatten: bool = False
) -> tuple[Value, Value]:
    require(not flatten, "flatten is not supported")
    return max_(x, [dim], keepdim=keepdim), argmax(x, dim, keepdims=keepdim)


@lowers("min_with_index")
def min_with_index(
    x: Value, dim: int, *, keepdim: bool = False, flatten: bool = False
) -> tuple[Value, Value]:
    require(not flatten, "flatten is not supported")
    return min_(x, [dim], keepdim=keepdim), argmin(x, dim, keepdims=keepdim)
