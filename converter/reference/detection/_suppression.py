"""Ranking boxes and suppressing those that overlap, which every NMS and proposal op shares."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.reference.detection._polygons import polygon_iou
from paddleops.converter.reference.detection.boxes import areas_of, common_part, sides_of


def best_first(scores: Array, limit: int = -1) -> Array:
    """Indices, with ties in their order. A negative limit is none."""
    return np.argsort(-scores, kind="stable")[: limit if limit >= 0 else None]


def best_above(scores: Array, threshold: float, limit: int) -> Array:
    passing = np.flatnonzero(scores > threshold)
    return passing[best_first(scores[passing], limit)]


def jaccard(a: Array, b: Array, extra: int) -> Array:
    lie_apart = ((a[..., :2] > b[..., 2:]) | (b[..., :2] > a[..., 2:])).any(-1)
    shared = sides_of(common_part(a, b), extra).prod(-1)
    return np.where(lie_apart, 0, shared / (areas_of(a, extra) + areas_of(b, extra) - shared))


def iou_with(boxes: Array, other: Array, extra: int) -> Array:
    """For boxes or polygons. The latter have no extra pixel."""
    return jaccard(boxes, other, extra) if len(other) == 4 else polygon_iou(boxes, other)


def greedy(boxes: Array, threshold: float, eta: float, extra: int, limit: int) -> list[int]:
    """Which of the boxes, given best first, survive: the first `limit` unless that is negative."""
    kept: list[int] = []
    bound = boxes.dtype.type(threshold)
    waiting, worst = np.arange(len(boxes)), np.full(len(boxes), -np.inf, boxes.dtype)
    while len(waiting) and len(kept) != limit:
        kept.append(int(waiting[0]))
        if eta < 1 and bound > 0.5:
            bound *= boxes.dtype.type(eta)
        worst = np.maximum(worst[1:], iou_with(boxes[waiting[1:]], boxes[waiting[0]], extra))
        waiting, worst = waiting[1:][worst <= bound], worst[worst <= bound]
    return kept
