"""Multiclass NMS on padded tensors. Only the last step has a size that depends on the data."""

import numpy as np

from paddleops.converter.base.dtypes import INT32
from paddleops.converter.ops.detection._candidates import Candidates, quotient, table_of
from paddleops.converter.ops.detection._suppression import Suppression
from paddleops.converter.toolkit import Value, arange, cast, full, op, reshape, unsqueeze
from paddleops.converter.toolkit.sorting import cap_count, flat, pick, top, true_positions


def padded_nms(
    bboxes: Value, scores: Value, background: int, threshold: float, suppression: Suppression
) -> Candidates:
    """The survivors of each class, best first, and no more in an image than the limit."""
    table = table_of(bboxes, scores)
    images, classes, count = scores.shape
    places = cap_count(count, suppression.candidates)
    is_object = unsqueeze(~op.Equal(arange(classes), background), 1)
    scores, order = top(op.Where((scores > threshold) & is_object, scores, -np.inf), places)
    rows = reshape(order + unsqueeze(arange(images) * count, 1, 2), [images * classes, places])
    is_box = reshape(scores > -np.inf, rows.shape)
    kept = suppression.padded_survivors(op.Gather(table, rows), is_box)
    if suppression.limit >= 0:
        by_image = [images, classes * places]
        kept = _best(reshape(scores, by_image), reshape(kept, by_image), suppression.limit)
    chosen = true_positions(kept)
    rows, scores = pick(flat(rows), chosen), pick(flat(scores), chosen)
    return Candidates(images, classes, table, rows, quotient(chosen, places), scores)


def _best(scores: Value, kept: Value, limit: int) -> Value:
    """The mask, with only the best of each row left."""
    best, order = top(op.Where(kept, scores, -np.inf), cap_count(scores.shape[1], limit))
    marks = cast(best > -np.inf, INT32)
    return op.ScatterElements(full(kept.shape, 0, INT32), order, marks, axis=1) > 0
