"""EAST's NMS, which first merges each run of overlapping boxes into their weighted mean."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.detection._candidates import Detection, as_tensors, box_width
from paddleops.converter.reference.detection._suppression import best_above, greedy, iou_with
from paddleops.converter.reference.ragged import Ragged


@computes("locality_aware_nms")
def locality_aware_nms(
    bboxes: Array,
    scores: Array,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = -1,
) -> Ragged:
    width, extra = box_width(bboxes), 0 if normalized else 1
    fits = scores.shape == (len(bboxes), 1, bboxes.shape[1])
    require(fits, "Scores must have one class, and a number for each box")
    results = []
    for boxes, (weights,) in zip(bboxes, scores, strict=True):
        means, totals = _merged(boxes, weights, nms_threshold, extra)
        order = best_above(totals, score_threshold, 0 if background_label == 0 else nms_top_k)
        kept = order[greedy(means[order], nms_threshold, nms_eta, extra, keep_top_k)]
        results.append([Detection(0, totals[i], means[i], i) for i in kept])
    return as_tensors(results, scores.dtype, with_lod=True, width=width)[0]


def _merged(boxes: Array, scores: Array, threshold: float, extra: int) -> tuple[Array, Array]:
    means: list[Array] = []
    totals: list[Array] = []
    for box, score in zip(boxes, scores, strict=True):
        if means and iou_with(box[None], means[-1], extra)[0] > threshold:
            means[-1] = (box * score + means[-1] * totals[-1]) / (score + totals[-1])
            totals[-1] = totals[-1] + score
        else:
            means.append(box)
            totals.append(score)
    return np.array(means, boxes.dtype).reshape(-1, boxes.shape[1]), np.array(totals, scores.dtype)
