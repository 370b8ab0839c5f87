"""Losses that ask one score to beat another, or to clear a margin."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_in_range, require_shape


@computes("hinge_loss", keeps_lod="logits")
def hinge_loss(logits: Array, labels: Array) -> Array:
    require_shape(labels, logits.shape, "Labels")
    return np.maximum(1 + logits * (1 - 2 * labels), 0)


@computes("modified_huber_loss")
def modified_huber_loss(x: Array, y: Array) -> tuple[Array, Array]:
    require_shape(y, x.shape, "Y")
    signed = (2 * y - 1) * x
    return np.select([signed < -1, signed < 1], [-4 * signed, (1 - signed) ** 2]), signed


@computes("margin_rank_loss")
def margin_rank_loss(
    x1: Array, x2: Array, label: Array, *, margin: float = 0.0
) -> tuple[Array, Array]:
    require_shape(x2, x1.shape, "X2")
    require_shape(label, x1.shape, "Label")
    loss = np.fmax(label * (x2 - x1) + margin, 0)
    return loss, np.sign(loss)


@computes("rank_loss")
def rank_loss(label: Array, left: Array, right: Array) -> Array:
    for slot, scores in {"Left": left, "Right": right}.items():
        require_shape(scores, [len(label), 1][: scores.ndim], slot)
    lead = left.reshape(label.shape) - right.reshape(label.shape)
    return np.log1p(np.exp(lead)) - label * lead


@computes("bpr_loss", keeps_lod="x")
def bpr_loss(x: Array, label: Array) -> Array:
    require(x.ndim >= 2, "X must have at least rank 2")
    require_shape(label, [*x.shape[:-1], 1], "Label")
    require_in_range(label, x.shape[-1], negative=False)
    odds = np.exp(x - np.take_along_axis(x, label, -1))
    terms = np.log1p(np.nan_to_num(odds, nan=np.nan, posinf=1e20))
    np.put_along_axis(terms, label, 0, -1)
    return terms.sum(-1, keepdims=True) / (x.shape[-1] - 1)
