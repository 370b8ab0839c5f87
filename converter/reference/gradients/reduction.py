"""Gradients of reductions, norms and softmax."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.program.gradients import Rule
from paddleops.converter.reference.elementwise import activations
from paddleops.converter.reference.gradients import gradient
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.reduction import cumulative, norms, reductions
from paddleops.converter.reference.reduction.reductions import axes_of

Axes = tuple[int, ...]


def _spread(reduced: Array, x: Array, axes: Axes) -> Array:
    """Each element of a reduction's result, in the places of those that it was made of."""
    kept = reduced.reshape(np.delete(np.array(x.shape, int), np.array(axes, int)))
    return np.broadcast_to(np.expand_dims(kept, axes), x.shape).astype(np.float64)


def reduction(name: str, saved: str, forward: Rule, partials: Rule) -> None:
    """`partials(axes, x)`, or `partials(axes, x, out)`, is the derivative by each element."""

    @gradient(f"{name}_grad", f"{saved} out_grad", forward)
    def first_order(x: Array, *others: Array, reduce_all: bool = False, **attributes: Any) -> Array:
        axes = axes_of(x, () if reduce_all else attributes["axis"])
        *out, grad = (_spread(each, x, axes) for each in others)
        return np.asarray(grad * partials(axes, x, *out)).astype(x.dtype)


def _count(x: Array, axes: Sequence[int]) -> int:
    return max(math.prod(x.shape[axis] for axis in axes), 1)


reduction("sum", "x", reductions.sum_, lambda axes, x: 1)
reduction("mean", "x", reductions.mean, lambda axes, x: 1 / _count(x, axes))
reduction("logsumexp", "x out", reductions.logsumexp, lambda axes, x, out: np.exp(x - out))
reduction("frobenius_norm", "x out", norms.frobenius_norm, lambda axes, x, out: x / (out + 1e-12))


@gradient("max_grad min_grad amax_grad amin_grad", "x out out_grad", reductions.max_)
def extreme_grad(
    x: Array,
    out: Array,
    out_grad: Array,
    axis: Sequence[int],
    *,
    reduce_all: bool = False,
    shares_ties: bool = True,
    **_: Any,
) -> Array:
    axes = axes_of(x, () if reduce_all else axis)
    ties = x == _spread(out, x, axes)
    shares = ties / np.sum(ties, axes, keepdims=True) if shares_ties else ties
    return np.asarray(shares * _spread(out_grad, x, axes)).astype(x.dtype)


@gradient("p_norm_grad", "x out out_grad", norms.p_norm)
def p_norm_grad(
    x: Array,
    out: Array,
    out_grad: Array,
    porder: float,
    axis: int,
    epsilon: float,
    keepdim: bool,
    asvector: bool,
) -> Array:
    axes = axes_of(x, () if asvector else [axis])
    out, grad = _spread(out, x, axes), _spread(out_grad, x, axes)
    if porder == 0:
        return np.zeros_like(x)
    if math.isinf(porder):
        weights = np.abs(x) == out
    else:
        weights = np.abs(x.astype(np.float64)) ** (porder - 1) * (out + epsilon) ** (1 - porder)
    return np.asarray(grad * weights * np.sign(x)).astype(x.dtype)


@gradient("cumsum_grad", "x out_grad", cumulative.cumsum)
def cumsum_grad(x: Array, out_grad: Array, reverse: bool, **attributes: Any) -> Array:
    sums = cumulative.cumsum(Ragged(out_grad), reverse=not reverse, **attributes)
    return sums.data.reshape(x.shape)


@gradient("softmax_grad", "out out_grad", activations.softmax)
def softmax_grad(out: Array, out_grad: Array, axis: int) -> Array:
    weighted = out.astype(np.float64) * out_grad
    return (weighted - out * weighted.sum(axis, keepdims=True)).astype(out.dtype)


@gradient("log_softmax_grad", "out out_grad", activations.log_softmax)
def log_softmax_grad(out: Array, out_grad: Array, axis: int) -> Array:
    total = out_grad.sum(axis, np.float64, keepdims=True)
    return (out_grad - total * np.exp(out)).astype(out.dtype)
