"""Gradients of reductions, norms and softmax."""

import math
from collections.abc import Sequence
from typing import Any

from paddleops.converter.ops.elementwise import activations
from paddleops.converter.ops.gradients import gradient
from paddleops.converter.ops.reduction import cumulative, norms, reductions
from paddleops.converter.ops.reduction.reductions import known_axes, reduce_with
from paddleops.converter.toolkit import Dim, Value, broadcast_to, cast, op, product, reshape


def _with_kept_axes(reduced: Value, x: Value, axes: Sequence[int]) -> Value:
    return reshape(reduced, [1 if axis in axes else size for axis, size in enumerate(x.shape)])


def _sum(x: Value, axes: Sequence[int]) -> Value:
    return reduce_with("ReduceSum", x, axes, keepdim=True)


@gradient("sum_grad", "x out_grad", reductions.sum_)
def sum_grad(
    x: Value, out_grad: Value, axis: Sequence[Dim], *, reduce_all: bool = False, **_: Any
) -> Value:
    axes = known_axes(x, () if reduce_all else axis)
    return broadcast_to(cast(_with_kept_axes(out_grad, x, axes), x.dtype), x.shape)


@gradient("mean_grad", "x out_grad", reductions.mean)
def mean_grad(
    x: Value, out_grad: Value, axis: Sequence[Dim], keepdim: bool, *, reduce_all: bool = False
) -> Value:
    axes = known_axes(x, () if reduce_all else axis)
    return sum_grad(x, out_grad / cast(product(x.shape[a] for a in axes), out_grad.dtype), axes)


@gradient(
    "max_grad min_grad amax_grad amin_grad",
    "x out out_grad",
    reductions.max_,
    discontinuous=True,
    roles={"x": "tied", "out": "tied"},
)
def extreme_grad(
    x: Value,
    out: Value,
    out_grad: Value,
    axis: Sequence[Dim],
    *,
    reduce_all: bool = False,
    shares_ties: bool = True,
    **_: Any,
) -> Value:
    """Without `shares_ties`, each element of a tie gets the whole gradient."""
    axes = known_axes(x, () if reduce_all else axis)
    ties = cast(op.Equal(x, _with_kept_axes(out, x, axes)), x.dtype)
    grad = _with_kept_axes(out_grad, x, axes)
    return ties * (grad / _sum(ties, axes) if shares_ties else grad)


@gradient("logsumexp_grad", "x out out_grad", reductions.logsumexp)
def logsumexp_grad(
    x: Value, out: Value, out_grad: Value, axis: Sequence[int], keepdim: bool, reduce_all: bool
) -> Value:
    axes = known_axes(x, () if reduce_all else axis)
    return _with_kept_axes(out_grad, x, axes) * op.Exp(x - _with_kept_axes(out, x, axes))


@gradient("frobenius_norm_grad", "x out out_grad", norms.frobenius_norm)
def frobenius_norm_grad(
    x: Value, out: Value, out_grad: Value, axis: Sequence[Dim], keep_dim: bool, reduce_all: bool
) -> Value:
    axes = known_axes(x, () if reduce_all else axis)
    return x * _with_kept_axes(out_grad / (out + 1e-12), x, axes)


@gradient("p_norm_grad", "x out out_grad", norms.p_norm, discontinuous=True)
def p_norm_grad(
    x: Value,
    out: Value,
    out_grad: Value,
    porder: float,
    axis: int,
    epsilon: float,
    keepdim: bool,
    asvector: bool,
) -> Value:
    axes = known_axes(x, () if asvector else [axis])
    out, out_grad = _with_kept_axes(out, x, axes), _with_kept_axes(out_grad, x, axes)
    if porder == 0:
        return broadcast_to(cast(0, x.dtype), x.shape)
    if math.isinf(porder):
        return out_grad * op.Sign(x) * cast(op.Equal(op.Abs(x), out), x.dtype)
    return out_grad * op.Sign(x) * op.Pow(op.Abs(x) / (out + epsilon), porder - 1)


@gradient("cumsum_grad", "x out_grad", cumulative.cumsum)
def cumsum_grad(x: Value, out_grad: Value, reverse: bool, **attributes: Any) -> Value:
    return reshape(cumulative.cumsum(out_grad, reverse=not reverse, **attributes), x.shape)


@gradient("softmax_grad", "out out_grad", activations.softmax)
def softmax_grad(out: Value, out_grad: Value, axis: int) -> Value:
    return out * (out_grad - _sum(out * out_grad, [axis]))


@gradient("log_softmax_grad", "out out_grad", activations.log_softmax)
def log_softmax_grad(out: Value, out_grad: Value, axis: int) -> Value:
    return out_grad - op.Exp(out) * _sum(out_grad, [axis])
