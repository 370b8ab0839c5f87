"""Matrix NMS, which lowers the scores of overlapping boxes."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.detection._candidates import Detection, as_tensors, strongest
from paddleops.converter.reference.detection._suppression import best_above, jaccard
from paddleops.converter.reference.ragged import Ragged


@computes("matrix_nms")
def matrix_nms(
    bboxes: Array,
    scores: Array,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    post_threshold: float = 0.0,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
    with_lod: bool = False,
) -> tuple[Ragged, Ragged, Array]:
    require(bboxes.shape[2:] == (4,), "BBoxes must have rank 3 and 4 coordinates")
    sigma = gaussian_sigma if use_gaussian else None
    results = []
    for image, (boxes, table) in enumerate(zip(bboxes, scores, strict=True)):
        found = []
        for label in (label for label in range(len(table)) if label != background_label):
            order = best_above(table[label], score_threshold, nms_top_k)
            lowered = table[label, order] * _decays(boxes[order], 0 if normalized else 1, sigma)
            found += [
                Detection(label, score, boxes[i], image * len(boxes) + i)
                for i, score in zip(order, lowered, strict=True)
                if score > post_threshold
            ]
        results.append(strongest(found, keep_top_k))
    return as_tensors(results, scores.dtype, with_lod)


def _decays(boxes: Array, extra: int, sigma: float | None) -> Array:
    """For boxes that come best first. Paddle passes over NaN, as fmin and fmax do."""
    decays, worst = np.ones(len(boxes), boxes.dtype), np.zeros(len(boxes), boxes.dtype)
    for i, box in enumerate(boxes):
        later = slice(i + 1, None)
        iou = jaccard(box, boxes[later], extra)
        if sigma is None:
            decay = (1 - iou) / (1 - worst[i])
        else:
            decay = np.exp((worst[i] ** 2 - iou**2) * sigma)
        decays[later], worst[later] = np.fmin(decays[later], decay), np.fmax(worst[later], iou)
    return decays
