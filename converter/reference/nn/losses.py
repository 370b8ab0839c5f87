"""Losses, which some inference programs keep as scores."""

from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_fills, require_shape
from paddleops.converter.reference.ragged import Ragged


@computes("bce_loss", keeps_lod="x")
def bce_loss(x: Array, label: Array) -> Array:
    require_shape(label, x.shape, "Label")
    require(((x >= 0) & (x <= 1)).all(), "each element of X must be from 0 to 1")
    return -(label * np.log(x).clip(-100) + (1 - label) * np.log(1 - x).clip(-100))


@computes("huber_loss", keeps_lod="x")
def huber_loss(x: Array, label: Array, *, delta: float) -> tuple[Array, Array]:
    require_shape(label, x.shape, "Label")
    size = np.abs(label - x)
    quadratic = np.minimum(size, delta)
    return quadratic**2 / 2 + delta * (size - quadratic), label - x


@computes("kldiv_loss")
def kldiv_loss(
    x: Array,
    label: Array,
    *,
    reduction: Literal["none", "sum", "mean", "batchmean"] = "mean",
    log_target: bool = False,
) -> Array:
    require_shape(label, x.shape, "Label")
    target, log = (np.exp(label), label) if log_target else (label, np.log(label))
    loss = np.where(target <= 0, 0, target * (log - x))
    if reduction == "none":
        return loss
    divisor = {"sum": 1, "mean": x.size, "batchmean": len(np.atleast_1d(x))}[reduction]
    return np.asarray(loss.sum() / divisor, x.dtype)


@computes("nll_loss")
def nll_loss(
    x: Array,
    label: Array,
    weight: Array | None,
    *,
    ignore_index: int = -100,
    reduction: Literal["none", "sum", "mean"] = "mean",
) -> tuple[Array, Array]:
    is_target = _one_hot(x, label, 1, ignore_index)
    weight = np.ones(x.shape[1], x.dtype) if weight is None else weight
    require_shape(weight, x.shape[1:2], "Weight")
    weights = is_target * weight.reshape(-1, *[1] * (x.ndim - 2))
    loss = np.sum(-x * weights, axis=1, where=is_target)
    if reduction == "none":
        return loss, np.zeros((), x.dtype)
    divisor = weights.sum() if reduction == "mean" else 1
    return np.asarray(loss.sum() / (divisor or 1), x.dtype), weights.sum()


@computes("label_smooth", keeps_lod="x")
def label_smooth(x: Array, prior_dist: Array | None, *, epsilon: float = 0.0) -> Array:
    prior = 1 / x.shape[-1] if prior_dist is None else prior_dist.ravel()
    require_fills(np.shape(prior), x.shape[-1:])
    return float(1 - np.float32(epsilon)) * x + epsilon * prior


@computes("sigmoid_cross_entropy_with_logits", keeps_lod="x")
def sigmoid_cross_entropy_with_logits(
    x: Array,
    label: Array,
    pos_weight: Array | None,
    *,
    normalize: bool = False,
    ignore_index: int = -100,
    weights_tail_only: bool = False,
) -> Array:
    require_shape(label, x.shape, "Label")
    loss = np.logaddexp(0, x) - x * label
    if pos_weight is not None:
        require_fills(pos_weight.shape, x.shape)
        loss = loss + (pos_weight - 1) * np.logaddexp(0, -np.abs(x) if weights_tail_only else -x)
    loss = np.where(np.trunc(label) == ignore_index, 0, loss)
    return loss / int(np.sum(np.abs(label - ignore_index) > 1e-6)) if normalize else loss


@computes("cross_entropy_with_softmax", keeps_lod="logits")
def cross_entropy_with_softmax(
    logits: Ragged,
    label: Array,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    numeric_stable_mode: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> tuple[Array, Ragged]:
    x = logits.data
    if use_softmax:
        x = np.exp((x - x.max(axis, keepdims=True)).clip(-64))
        x = x / x.sum(axis, keepdims=True)
    return x, Ragged(_cross_entropy(x, label, soft_label, ignore_index, axis), logits.lod)


@computes("cross_entropy", keeps_lod="x")
def cross_entropy(
    x: Array, label: Array, *, soft_label: bool = False, ignore_index: int = -100
) -> Array:
    loss = _cross_entropy(x, label, soft_label, ignore_index, -1)
    return loss if soft_label else loss.reshape(label.shape)


def _cross_entropy(x: Array, label: Array, is_soft: bool, ignore_index: int, axis: int) -> Array:
    surprise = -np.log(x).clip(-1e20)
    if is_soft:
        require_shape(label, x.shape, "Label")
        return np.sum(label * surprise, axis, keepdims=True)
    return np.sum(surprise, axis, keepdims=True, where=_one_hot(x, label, axis, ignore_index))


def _one_hot(x: Array, label: Array, axis: int, ignore_index: int) -> Array:
    """A mask of x's shape, with nothing set for an ignored label."""
    label = label if label.ndim == x.ndim else np.expand_dims(label, axis)
    shape = list(x.shape)
    shape[axis] = 1
    require_shape(label, shape, "Label")
    is_counted = label != ignore_index
    is_target = (np.indices(x.shape, sparse=True)[axis] == label) & is_counted
    require(is_target.sum() == is_counted.sum(), "a label is neither a class nor ignore_index")
    return is_target
