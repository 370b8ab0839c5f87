"""Losses, which some inference programs keep as scores."""

from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import Error, require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.reduction.reductions import mean, sum_
from paddleops.converter.ops.tensor.scattering import fitted
from paddleops.converter.toolkit import (
    Value,
    arange,
    as_rows,
    axis_of,
    cast,
    fail_if,
    op,
    product,
    reshape,
    squeeze,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.elementary import exact_sigmoid
from paddleops.converter.toolkit.indices import check_range


@lowers("bce_loss", keeps_lod="x", near_zero="magnifies")
def bce_loss(x: Value, label: Value) -> Value:
    label = require_shape(label, x.shape, "Label")
    x = fail_if(x, ~((x >= 0) & (x <= 1)), "each element of X must be from 0 to 1")
    return (label - 1) * op.Max(op.Log(1 - x), -100) - label * op.Max(op.Log(x), -100)


@lowers("huber_loss", keeps_lod="x")
def huber_loss(x: Value, label: Value, *, delta: float) -> tuple[Value, Value]:
    residual = require_shape(label, x.shape, "Label") - x
    size = op.Abs(residual)
    return op.Where(size <= delta, size * size * 0.5, (size - delta / 2) * delta), residual


@lowers("log_loss", keeps_lod="x", near_zero="magnifies")
def log_loss(x: Value, label: Value, *, epsilon: float) -> Value:
    label = require_shape(label, x.shape, "Labels")
    return (label - 1) * op.Log(1 - x + epsilon) - label * op.Log(x + epsilon)


@lowers("smooth_l1_loss")
def smooth_l1_loss(
    x: Value,
    y: Value,
    inside_weight: Value | None,
    outside_weight: Value | None,
    *,
    sigma: float = 1.0,
) -> tuple[Value, Value]:
    """Each row's loss, and the differences. Paddle uses the weights only as a pair."""
    require(x.rank >= 2, f"X must have at least rank 2, not {x.rank}")
    difference, weight = x - require_shape(y, x.shape, "Y"), cast(1, x.dtype)
    if inside_weight is not None:
        if outside_weight is None:
            raise Error("InsideWeight needs an OutsideWeight")
        difference = difference * require_shape(inside_weight, x.shape, "InsideWeight")
        weight = require_shape(outside_weight, x.shape, "OutsideWeight")
    size, knee = op.Abs(difference), 1 / sigma**2
    loss = op.Where(size < knee, size * size * (0.5 / knee), size - knee / 2)
    return op.ReduceSum(as_rows(loss * weight), [1]), difference


@lowers("squared_l2_distance", keeps_lod="x")
def squared_l2_distance(x: Value, y: Value) -> tuple[Value, Value]:
    """Each row's distance, and the differences. One row of y may serve for all."""
    require(x.rank == y.rank >= 1, "X and Y must have one rank, of at least 1")
    x, y = as_rows(x), as_rows(y)
    difference = x - fitted(require_shape(y, [y.shape[0], x.shape[1]], "Y"), x.shape)
    return op.ReduceSum(difference * difference, [1]), difference


@lowers("identity_loss", may_copy=True)
def identity_loss(x: Value, *, reduction: Literal[0, 1, 2] = 1) -> Value:
    """0 is the sum, 1 the mean, and 2 no reduction."""
    if reduction == 2:
        return x.with_lod(())
    return mean(x) if reduction == 1 else sum_(x)


@lowers("sigmoid_focal_loss", keeps_lod="x")
def sigmoid_focal_loss(
    x: Value, label: Value, fg_num: Value, *, gamma: float = 2.0, alpha: float = 0.25
) -> Value:
    """Column k is the class k + 1. The label 0 is the background, and -1 is ignored."""
    require(x.rank == 2, f"X must have rank 2, not {x.rank}")
    label = cast(require_shape(label, [x.shape[0], 1], "Label"), INT64)
    p, least = exact_sigmoid(x), float(np.finfo(np.float32).tiny)
    if_positive = op.Pow(1 - p, gamma) * op.Log(op.Max(p, least)) * -alpha
    if_negative = op.Pow(p, gamma) * _softplus(x) * (1 - alpha)
    loss = op.Where(op.Equal(label, arange(x.shape[1]) + 1), if_positive, if_negative)
    return op.Where(op.Equal(label, -1), 0, loss) / op.Max(cast(reshape(fg_num, []), x.dtype), 1)


@lowers("teacher_student_sigmoid_loss", keeps_lod="x", discontinuous=True)
def teacher_student_sigmoid_loss(x: Value, label: Value) -> Value:
    """A label is -2 or -1 for no click or a click. With a teacher's score, it is click + score."""
    x = require_shape(x, [x.shape[0], 1], "X")
    label = require_shape(label, x.shape, "Label")
    has_teacher = label >= 0
    click = cast(label >= op.Where(has_teacher, cast(1, x.dtype), -1), x.dtype)
    from_teacher = op.Where(has_teacher, _softplus(x) - x * (label - click), 0)
    return _softplus(x) - x * click + from_teacher


def _softplus(x: Value) -> Value:
    return op.Relu(x) + op.Log(op.Exp(-op.Abs(x)) + 1)


@lowers("kldiv_loss", near_zero="magnifies")
def kldiv_loss(
    x: Value,
    label: Value,
    *,
    reduction: Literal["none", "sum", "mean", "batchmean"] = "mean",
    log_target: bool = False,
) -> Value:
    label = require_shape(label, x.shape, "Label")
    if log_target:
        loss = op.Exp(label) * (label - x)
    else:
        loss = op.Where(label <= 0, 0, label * (op.Log(label) - x))
    if reduction == "none":
        return loss
    averaged = {"sum": (), "batchmean": x.shape[:1], "mean": x.shape}[reduction]
    return op.ReduceSum(loss, keepdims=0) / cast(product(averaged), x.dtype)


@lowers("nll_loss")
def nll_loss(
    x: Value,
    label: Value,
    weight: Value | None,
    *,
    ignore_index: int = -100,
    reduction: Literal["none", "sum", "mean"] = "mean",
) -> tuple[Value, Value]:
    require(x.rank in (2, 4), f"X must have rank 2 or 4, not {x.rank}")
    classes, is_counted = _classes(x, label, 1, ignore_index)
    weight = None if weight is None else require_shape(weight, [x.shape[1]], "Weight")
    weights = cast(1, x.dtype) if weight is None else op.Gather(weight, classes)
    loss = squeeze(op.Where(is_counted, -op.GatherElements(x, classes, axis=1) * weights, 0), 1)
    if reduction == "none":
        return loss, cast(0, x.dtype)
    total, total_weight = (
        op.ReduceSum(terms, keepdims=0) for terms in (loss, op.Where(is_counted, weights, 0))
    )
    if reduction == "mean":
        total = total / op.Where(op.Equal(total_weight, 0), 1, total_weight)
    return total, total_weight


@lowers("label_smooth", keeps_lod="x")
def label_smooth(x: Value, prior_dist: Value | None, *, epsilon: float = 0.0) -> Value:
    kept = x * float(1 - np.float32(epsilon))
    if prior_dist is None:
        return kept + epsilon / cast(x.shape[-1], x.dtype)
    return kept + fitted(reshape(prior_dist, [-1]), x.shape[-1:]) * epsilon


@lowers("sigmoid_cross_entropy_with_logits", keeps_lod="x")
def sigmoid_cross_entropy_with_logits(
    x: Value,
    label: Value,
    pos_weight: Value | None,
    *,
    normalize: bool = False,
    ignore_index: int = -100,
    weights_tail_only: bool = False,
) -> Value:
    label = require_shape(label, x.shape, "Label")
    tail, hinge = op.Log(op.Exp(-op.Abs(x)) + 1), op.Relu(-x)
    if pos_weight is not None:
        pos_weight = fitted(pos_weight, x.shape)
        tail, hinge = tail * pos_weight, hinge if weights_tail_only else hinge * pos_weight
    loss = op.Where(op.Equal(cast(label, INT64), ignore_index), 0, (1 - label) * x + hinge + tail)
    if not normalize:
        return loss
    return loss / op.ReduceSum(cast(op.Abs(label - ignore_index) > 1e-6, x.dtype), keepdims=0)


@lowers("cross_entropy_with_softmax", keeps_lod="logits")
def cross_entropy_with_softmax(
    logits: Value,
    label: Value,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    numeric_stable_mode: bool = True,  # it chooses between algorithms on a GPU
    ignore_index: int = -100,
    axis: int = -1,
) -> tuple[Value, Value]:
    axis, probabilities = axis_of(axis, logits.rank), logits
    if use_softmax:
        # Paddle's floor under the logits keeps every probability above 0, and a loss near 64.
        shifted = op.Max(logits - op.ReduceMax(logits, [axis]), -64)
        probabilities = op.Softmax(shifted, axis=axis)
    loss = _cross_entropy(probabilities, label, soft_label, ignore_index, axis)
    return probabilities, loss.with_lod(logits.lod)


@lowers("cross_entropy", keeps_lod="x", near_zero="magnifies")
def cross_entropy(
    x: Value, label: Value, *, soft_label: bool = False, ignore_index: int = -100
) -> Value:
    loss = _cross_entropy(x, label, soft_label, ignore_index, x.rank - 1)
    return loss if label.rank == x.rank else squeeze(loss, -1)


def _cross_entropy(x: Value, label: Value, is_soft: bool, ignore_index: int, axis: int) -> Value:
    def surprise(probabilities: Value) -> Value:
        return -op.Max(op.Log(probabilities), -1e20)

    if is_soft:
        return op.ReduceSum(require_shape(label, x.shape, "Label") * surprise(x), [axis])
    classes, is_counted = _classes(x, label, axis, ignore_index)
    return op.Where(is_counted, surprise(op.GatherElements(x, classes, axis=axis)), 0)


def _classes(x: Value, label: Value, axis: int, ignore_index: int) -> tuple[Value, Value]:
    """The labels as indices along x's axis, and which of them are not ignored."""
    require(x.rank - label.rank in (0, 1), f"Label must have rank {x.rank} or {x.rank - 1}")
    label = cast(label if label.rank == x.rank else unsqueeze(label, axis), INT64)
    width = label.shape[axis]
    require(isinstance(width, Value) or width == 1, "Label must hold one class for each sample")
    label = require_shape(label, [*x.shape[:axis], 1, *x.shape[axis + 1 :]], "Label")
    is_counted = ~op.Equal(label, ignore_index)
    message = "a label is neither a class nor ignore_index"
    return check_range(op.Where(is_counted, label, 0), x.shape[axis], message), is_counted
