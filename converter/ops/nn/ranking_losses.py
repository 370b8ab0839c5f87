"""Losses that ask one score to beat another, or to clear a margin."""

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import Value, arange, cast, op, reshape
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.indices import check_range


@lowers("hinge_loss", keeps_lod="logits")
def hinge_loss(logits: Value, labels: Value) -> Value:
    """A label is 0 or 1."""
    return op.Relu(1 - logits * (require_shape(labels, logits.shape, "Labels") * 2 - 1))


@lowers("modified_huber_loss")
def modified_huber_loss(x: Value, y: Value) -> tuple[Value, Value]:
    """The loss, and each score with the sign of its label, which is 0 or 1."""
    agreement = x * (require_shape(y, x.shape, "Y") * 2 - 1)
    shortfall = op.Where(agreement < 1, 1 - agreement, 0)
    return op.Where(agreement < -1, agreement * -4, shortfall * shortfall), agreement


@lowers("margin_rank_loss", discontinuous=True)
def margin_rank_loss(
    x1: Value, x2: Value, label: Value, *, margin: float = 0.0
) -> tuple[Value, Value]:
    """The loss, and 1 where it is above 0."""
    lead = x1 - require_shape(x2, x1.shape, "X2")
    shortfall = margin - require_shape(label, x1.shape, "Label") * lead
    return op.Where(shortfall > 0, shortfall, 0), cast(shortfall > 0, x1.dtype)


@lowers("rank_loss")
def rank_loss(label: Value, left: Value, right: Value) -> Value:
    """As in Paddle, a lead so great that its exponential overflows gives infinity."""
    lead = _one_per_row(left, label, "Left") - _one_per_row(right, label, "Right")
    return op.Log(op.Exp(lead) + 1) - label * lead


def _one_per_row(x: Value, label: Value, slot: str) -> Value:
    """x in the label's shape. Each may be a vector or a column."""
    x = require_shape(x, [label.shape[0], 1][: x.rank], slot)
    return reshape(x, label.shape)


@lowers("bpr_loss", keeps_lod="x")
def bpr_loss(x: Value, label: Value) -> Value:
    """The mean, over the other classes, of the surprise that the label's class beats them."""
    require(x.rank >= 2, f"X must have at least rank 2, not {x.rank}")
    classes, last = x.shape[-1], x.rank - 1
    label = cast(require_shape(label, [*x.shape[:-1], 1], "Label"), INT64)
    label = check_range(label, classes, "a label is not a class")
    odds = op.Exp(x - op.GatherElements(x, label, axis=last))
    odds = op.Where(op.IsInf(odds), 1e20, odds)  # Paddle's stand-in for an overflow
    terms = op.Where(op.Equal(arange(classes), label), 0, op.Log(odds + 1))
    return op.ReduceSum(terms, [last]) / cast(classes - 1, x.dtype)
