"""Norms of vectors, and what is scaled or compared by them."""

import math
from collections.abc import Sequence

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.reduction.reductions import max_, min_, reduce_with
from paddleops.converter.toolkit import Dim, Value, as_rows, axis_of, cast, op, reshape


def _norm(x: Value, order: float, axis: Sequence[Dim], keepdim: bool) -> Value:
    x = x.with_lod(())
    if order in (1, 2):
        return reduce_with(f"ReduceL{int(order)}", x, axis, keepdim)
    if order == 0:
        return reduce_with("ReduceSum", cast(~op.Equal(x, 0), x.dtype), axis, keepdim)
    if math.isinf(order):
        return (max_ if order > 0 else min_)(op.Abs(x), axis, keepdim=keepdim)
    return op.Pow(reduce_with("ReduceSum", op.Pow(op.Abs(x), order), axis, keepdim), 1 / order)


@lowers("p_norm")
def p_norm(
    x: Value,
    *,
    porder: float = 2,
    axis: int = -1,
    epsilon: float = 1e-12,
    keepdim: bool = False,
    asvector: bool = False,
) -> Value:
    """Only the gradient uses `epsilon`."""
    return _norm(x, porder, () if asvector else [axis], keepdim)


@lowers("frobenius_norm")
def frobenius_norm(
    x: Value, axis: Sequence[Dim] = (), *, keep_dim: bool = False, reduce_all: bool = False
) -> Value:
    return reduce_with("ReduceL2", x, () if reduce_all else axis, keep_dim)


@lowers("dist")
def dist(x: Value, y: Value, *, p: float = 2) -> Value:
    return _norm(x - y, p, (), keepdim=False)


@lowers("norm", near_zero="magnifies")
def norm(x: Value, *, axis: int, epsilon: float = 1e-10) -> tuple[Value, Value]:
    length = op.Sqrt(reduce_with("ReduceSumSquare", x, [axis], keepdim=True) + epsilon)
    return x / length, length


@lowers("renorm", keeps_lod="x")
def renorm(x: Value, *, p: float, axis: int, max_norm: float) -> Value:
    require(p > 0, f"p must be above 0, not {p}")
    others = [each for each in range(x.rank) if each != axis_of(axis, x.rank)]
    length = _norm(x, p, others, keepdim=True) if others else op.Abs(x)
    return x * op.Where(length > max_norm, max_norm / length, 1)


@lowers("cos_sim", keeps_lod="x")
def cos_sim(x: Value, y: Value) -> tuple[Value, Value, Value]:
    require(x.rank == y.rank >= 2, "X and Y must have one rank, of at least 2")
    x, y = as_rows(x), as_rows(y)
    x_norm, y_norm = (_norm(rows, 2, [1], keepdim=True) for rows in (x, y))
    return reduce_with("ReduceSum", x * y, [1], keepdim=True) / (x_norm * y_norm), x_norm, y_norm


@lowers("l1_norm")
def l1_norm(x: Value) -> Value:
    return _norm(x, 1, (), keepdim=False)


@lowers("squared_l2_norm")
def squared_l2_norm(x: Value) -> Value:
    return reshape(reduce_with("ReduceSumSquare", x, ()), [1])


@lowers("clip_by_norm", keeps_lod="x")
def clip_by_norm(x: Value, *, max_norm: float) -> Value:
    require(max_norm > 0, f"max_norm must be above 0, not {max_norm}")
    length = _norm(x, 2, (), keepdim=False)
    return x * op.Where(length <= max_norm, 1, max_norm / length)
