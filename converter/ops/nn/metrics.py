"""Metrics of one batch, which some inference programs keep among their fetches."""

from collections.abc import Sequence

from paddleops.converter.base.dtypes import FLOAT32, INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.reduction.unique import group_totals
from paddleops.converter.toolkit import Value, cast, fail_if, op, require_equal, reshape
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.indices import check_range, require_indices


@lowers("accuracy", roles={"label": "tied"})
def accuracy(x: Value, indices: Value, label: Value) -> tuple[Value, Value, Value]:
    """x and the indices are a top-k. The share and the number of rows that hold their label."""
    require(x.rank == 2, f"the scores must have rank 2, not {x.rank}")
    rows = x.shape[0]
    indices = require_shape(indices, x.shape, "Indices")
    label = require_shape(label, [rows, 1], "Label")
    label = fail_if(label, label < 0, "a label is negative")
    hits = op.ReduceSum(cast(op.Equal(cast(indices, INT64), cast(label, INT64)), INT32), [1])
    correct, total = op.ReduceSum(cast(hits > 0, INT32), keepdims=0), cast(rows, INT32)
    return cast(correct, FLOAT32) / op.Max(cast(total, FLOAT32), 1), correct, total


@lowers("mean_iou", roles={"predictions": "tied", "labels": "tied"})
def mean_iou(
    predictions: Value,
    labels: Value,
    in_wrongs: Sequence[Value] = (),
    in_corrects: Sequence[Value] = (),
    in_mean_iou: Sequence[Value] = (),
    *,
    num_classes: int,
) -> tuple[Value, Value, Value]:
    """The mean over the classes that occur, and each class's misses and hits."""
    require(num_classes > 0, f"num_classes must be above 0, not {num_classes}")
    guess, truth = (_flat_classes(each, num_classes) for each in (predictions, labels))
    truth = require_equal(truth, truth.shape[0], guess.shape[0], "each prediction needs a label")
    is_hit = cast(op.Equal(guess, truth), INT32)
    correct = group_totals(truth, is_hit, num_classes)
    false_alarms, misses = (group_totals(each, 1 - is_hit, num_classes) for each in (guess, truth))
    wrong = false_alarms + misses
    for earlier in in_corrects:
        correct = correct + require_shape(earlier, [num_classes], "InCorrects")
    for earlier in in_wrongs:
        wrong = wrong + require_shape(earlier, [num_classes], "InWrongs")
    union = cast(correct + wrong, FLOAT32)
    ratios = cast(correct, FLOAT32) / op.Max(union, 1)
    mean = op.ReduceSum(ratios, keepdims=0) / op.ReduceSum(cast(union > 0, FLOAT32), keepdims=0)
    for earlier in in_mean_iou:
        mean = mean + reshape(earlier, [])
    return mean, wrong, correct


def _flat_classes(x: Value, count: int) -> Value:
    require_indices(x)
    return check_range(cast(reshape(x, [-1]), INT64), count, "a class is negative or out of range")
