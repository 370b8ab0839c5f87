"""Losses, which some inference programs keep as scores."""

import math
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


@computes("log_loss", keeps_lod="x")
def log_loss(x: Array, label: Array, *, epsilon: float) -> Array:
    require_shape(label, x.shape, "Labels")
    return -(label * np.log(x + epsilon) + (1 - label) * np.log(1 - x + epsilon))


@computes("smooth_l1_loss")
def smooth_l1_loss(
    x: Array,
    y: Array,
    inside_weight: Array | None,
    outside_weight: Array | None,
    *,
    sigma: float = 1.0,
) -> tuple[Array, Array]:
    require(x.ndim >= 2, "X must have at least rank 2")
    require(inside_weight is None or outside_weight is not None, "a weight is missing")
    if inside_weight is None or outside_weight is None:
        inside_weight = outside_weight = np.ones_like(x)
    for slot, each in {
        "Y": y,
        "InsideWeight": inside_weight,
        "OutsideWeight": outside_weight,
    }.items():
        require_shape(each, x.shape, slot)
    difference = (x - y) * inside_weight
    loss = huber_loss(difference, np.zeros_like(x), delta=sigma**-2)[0] * sigma**2
    return np.sum(loss * outside_weight, tuple(range(1, x.ndim)))[:, None], difference


@computes("squared_l2_distance", keeps_lod="x")
def squared_l2_distance(x: Array, y: Array) -> tuple[Array, Array]:
    require(x.ndim == y.ndim >= 1, "X and Y must have one rank, of at least 1")
    require_fills(y.shape[:1], x.shape[:1])
    width = math.prod(x.shape[1:])
    difference = x.reshape(len(x), width) - y.reshape(len(y), width)
    return np.einsum("ij,ij->i", difference, difference)[:, None], difference


@computes("identity_loss")
def identity_loss(x: Array, *, reduction: Literal[0, 1, 2] = 1) -> Array:
    if reduction == 2:
        return x
    return np.asarray(x.sum(dtype=np.float64) / (x.size if reduction == 1 else 1), x.dtype)


@computes("sigmoid_focal_loss", keeps_lod="x")
def sigmoid_focal_loss(
    x: Array, label: Array, fg_num: Array, *, gamma: float = 2.0, alpha: float = 0.25
) -> Array:
    require(x.ndim == 2, "X must have rank 2")
    require_shape(label, [len(x), 1], "Label")
    is_positive = label == np.arange(1, x.shape[1] + 1)
    against = np.where(is_positive, -x, x).astype(np.float64)  # the logit of the wrong answer
    ceiling = np.where(is_positive, -np.log(np.finfo(np.float32).tiny), np.inf)
    surprise = np.minimum(np.logaddexp(0, against), ceiling)
    focus = np.exp(-gamma * np.logaddexp(0, -against))
    weight = np.where(is_positive, alpha, 1 - alpha) * (label != -1) / max(fg_num.item(), 1)
    return (weight * focus * surprise).astype(x.dtype)


@computes("teacher_student_sigmoid_loss", keeps_lod="x")
def teacher_student_sigmoid_loss(x: Array, label: Array) -> Array:
    require_shape(x, [len(x), 1], "X")
    require_shape(label, x.shape, "Label")
    if_0, if_1 = np.logaddexp(0, x), np.logaddexp(0, -x)
    return np.select([label < -1, label < 0], [if_0, if_1], 2 * if_0 - x * label)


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
