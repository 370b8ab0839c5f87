"""Metrics of one batch, which some inference programs keep among their fetches."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT32, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_in_range, require_shape


@computes("accuracy")
def accuracy(x: Array, indices: Array, label: Array) -> tuple[Array, Array, Array]:
    require(x.ndim == 2, "the scores must have rank 2")
    require_shape(indices, x.shape, "Indices")
    require_shape(label, [len(x), 1], "Label")
    require((label >= 0).all(), "a label is negative")
    correct = (indices == label).any(1).sum()
    share = correct / len(x) if len(x) else 0
    return np.array(share, FLOAT32), np.array(correct, INT32), np.array(len(x), INT32)


@computes("mean_iou")
def mean_iou(
    predictions: Array,
    labels: Array,
    in_wrongs: Sequence[Array] = (),
    in_corrects: Sequence[Array] = (),
    in_mean_iou: Sequence[Array] = (),
    *,
    num_classes: int,
) -> tuple[Array, Array, Array]:
    require(num_classes > 0, "num_classes must be above 0")
    require(predictions.size == labels.size, "each prediction needs a label")
    for earlier in (*in_wrongs, *in_corrects):
        require_shape(earlier, [num_classes], "an earlier count")
    pairs = np.stack([predictions.ravel(), labels.ravel()])
    require_in_range(pairs, num_classes, negative=False)
    agree = pairs[0] == pairs[1]
    correct = np.bincount(pairs[0, agree], minlength=num_classes) + sum(in_corrects)
    wrong = np.bincount(pairs[:, ~agree].ravel(), minlength=num_classes) + sum(in_wrongs)
    union = correct + wrong
    mean = np.nansum(correct / union) / np.count_nonzero(union)
    mean += sum(earlier.item() for earlier in in_mean_iou)
    return np.array(mean, FLOAT32), wrong.astype(INT32), correct.astype(INT32)
