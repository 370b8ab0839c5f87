"""Greedy non-maximum suppression."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.detection._candidates import (
    Detection,
    as_tensors,
    box_width,
    strongest,
)
from paddleops.converter.reference.detection._suppression import best_above, best_first, greedy
from paddleops.converter.reference.detection.boxes import (
    apply_deltas,
    image_offsets,
    inside_original,
    plain_iou,
)
from paddleops.converter.reference.ragged import Ragged


@computes("nms")
def nms(x: Array, *, threshold: float = 1.0, padded: bool = False) -> Array:
    is_kept = np.ones(len(x), bool)
    for i, box in enumerate(x):
        if is_kept[i]:
            is_kept[i + 1 :] &= ~(plain_iou(box, x[i + 1 :], 0) > threshold)
    indices = np.flatnonzero(is_kept).astype(np.int64)
    return np.pad(indices, (0, len(x) - len(indices))) if padded else indices


@computes("multiclass_nms3")
def multiclass_nms3(
    bboxes: Ragged,
    scores: Array,
    rois_num: Array | None = None,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
    with_lod: bool = False,
) -> tuple[Ragged, Ragged, Array]:
    width = box_width(bboxes.data)
    table = bboxes.data.reshape(-1, width)
    rows = np.arange(len(table)).reshape(bboxes.data.shape[:2])
    # For each image, the scores and the boxes' rows, both as [classes, boxes].
    if has_class_boxes := scores.ndim == 2:
        require(width == 4, "BBoxes must have 4 coordinates if each class has its own")
        require(scores.shape == rows.shape, "Scores must have a number for each box")
        spans = [slice(*ends) for ends in pairwise(image_offsets(bboxes, rois_num))]
        images = [(scores[span].T, rows[span].T) for span in spans]
    else:
        images = list(zip(scores, np.broadcast_to(rows[:, None], scores.shape), strict=True))

    def survivors(label: int, of_class: Array, box_rows: Array) -> list[Detection]:
        order = best_above(of_class, score_threshold, nms_top_k)
        boxes = table[box_rows[order]]
        kept = greedy(boxes, nms_threshold, nms_eta, 0 if normalized else 1, keep_top_k)
        return [Detection(label, of_class[order[i]], boxes[i], box_rows[order[i]]) for i in kept]

    results = []
    for image_scores, image_rows in images:
        labels = [label for label in range(len(image_scores)) if label != background_label]
        found = [one for c in labels for one in survivors(c, image_scores[c], image_rows[c])]
        found = strongest(found, keep_top_k)
        found.sort(key=lambda one: (one.label, one.row if has_class_boxes else 0))
        results.append(found)
    return as_tensors(results, scores.dtype, with_lod, width)


@computes("mark_no_detections")
def mark_no_detections(detections: Ragged) -> Ragged:
    if len(detections.data):
        return detections
    return Ragged(np.array([[-1]], detections.data.dtype), (np.array([0, 1], np.int64),))


@computes("retinanet_detection_output")
def retinanet_detection_output(
    bboxes: Sequence[Array],
    scores: Sequence[Array],
    anchors: Sequence[Array],
    im_info: Array,
    *,
    score_threshold: float,
    nms_top_k: int,
    nms_threshold: float,
    nms_eta: float,
    keep_top_k: int,
) -> Ragged:
    results = []
    for image, info in enumerate(im_info):
        levels = []
        for level, (deltas, table, priors) in enumerate(zip(bboxes, scores, anchors, strict=True)):
            threshold = 0 if level == len(scores) - 1 else score_threshold
            order = best_above(table[image].ravel(), threshold, nms_top_k)
            places, labels = np.divmod(order, table.shape[2])
            boxes = apply_deltas(priors[places], deltas[image, places], 1) / info[2]
            levels.append((labels + 1, table[image, places, labels], inside_original(boxes, info)))
        labels, best, boxes = map(np.concatenate, zip(*levels, strict=True))
        found = []
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            order = members[best_first(best[members])]
            kept = order[greedy(boxes[order], nms_threshold, nms_eta, 1, keep_top_k)]
            found += [Detection(label, best[i], boxes[i], i) for i in kept]
        results.append(strongest(found, keep_top_k))
    return as_tensors(results, scores[0].dtype, with_lod=True)[0]
