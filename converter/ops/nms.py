"""Greedy non-maximum suppression."""

from collections.abc import Sequence

from paddleops.converter.errors import require
from paddleops.converter.graph import (
    Value,
    arange,
    cast,
    maximum,
    op,
    reshape,
    slice_axis,
    unsqueeze,
)
from paddleops.converter.ops import lowers
from paddleops.converter.ops.boxes import (
    clipped,
    decoded,
    images_of,
    original_sizes,
    require_boxes,
)
from paddleops.converter.ops.detections import Candidates
from paddleops.converter.ops.suppression import (
    ABSENT,
    Suppression,
    ascending,
    edges_of,
    flat,
    ranked,
    true_positions,
)


@lowers("nms")
def nms(x: Value, *, threshold: float = 1.0) -> Value:
    require_boxes(x, "Boxes", 2)
    require(threshold >= 0, f"the threshold cannot be negative, as {threshold} is")
    boxes = unsqueeze(x, 0)
    left, top, right, bottom = edges_of(boxes)
    # Here, unlike in the other ops, a box with no area overlaps nothing.
    has_area = (right > left) & (bottom > top)
    return true_positions(Suppression(threshold).survivors(boxes, has_area) | ~has_area)


@lowers("multiclass_nms3")
def multiclass_nms3(
    bboxes: Value,
    scores: Value,
    rois_num: Value | None = None,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
    with_lod: bool = False,
) -> tuple[Value, ...]:
    selection = (background_label, score_threshold, nms_top_k)
    if scores.rank == 2:
        found = Candidates.of_rois(bboxes, scores, images_of(bboxes, rois_num), *selection)
    else:
        found = Candidates.of_shared_boxes(bboxes, scores, *selection)
    found = found.after(Suppression(nms_threshold, nms_eta, int(not normalized), keep_top_k))
    positions, counts = found.best(keep_top_k)
    # Rows go by image and class, and then by score, or by RoI where each class has its own boxes.
    keys = positions
    if scores.rank == 2:
        groups = positions // maximum(found.scores.shape[2], 1)
        keys = groups * found.table.shape[0] + op.Gather(flat(found.rows), positions)
    return found.results(op.Gather(positions, ascending(keys)), counts, with_lod)


@lowers("mark_no_detections")
def mark_no_detections(detections: Value) -> Value:
    """[[-1]] with the LoD [0, 1] in place of no rows."""
    rows, width = detections.shape
    offsets, is_empty = detections.lod[0], op.Equal(rows, 0)
    shape = [maximum(rows, 1), op.Where(is_empty, 1, width)]
    numbers = slice_axis(op.Concat(flat(detections), [-1], axis=0), 0, shape[0] * shape[1])
    start = op.Where(is_empty, 0, 2)
    end = op.Where(is_empty, 2, offsets.shape[0] + 2)
    lod = slice_axis(op.Concat([0, 1], offsets, axis=0), start, end)
    return reshape(numbers, shape).with_lod([lod])


@lowers("retinanet_detection_output")
def retinanet_detection_output(
    bboxes: Sequence[Value],
    scores: Sequence[Value],
    anchors: Sequence[Value],
    im_info: Value,
    *,
    score_threshold: float,
    nms_top_k: int,
    nms_threshold: float,
    nms_eta: float,
    keep_top_k: int,
) -> Value:
    require(len(bboxes) == len(scores) == len(anchors), "the lists must have the same length")
    require(keep_top_k >= 0, f"keep_top_k cannot be negative, as {keep_top_k} is")
    thresholds = [score_threshold] * (len(scores) - 1) + [0]
    levels = [
        _best_of_level(*level, nms_top_k)
        for level in zip(bboxes, scores, anchors, thresholds, strict=True)
    ]
    boxes, best, labels = (op.Concat(*parts, axis=1) for parts in zip(*levels, strict=True))
    im_info = cast(im_info, boxes.dtype)
    sizes = unsqueeze(original_sizes(im_info), 1)
    boxes = clipped(boxes / unsqueeze(slice_axis(im_info, 2, 3, 1), 1), sizes, 1)

    images, count = best.shape
    classes = arange(scores[0].shape[2])
    is_of_class = op.Equal(unsqueeze(labels, 1), unsqueeze(classes, 1))
    best, order = ranked(op.Where(is_of_class, unsqueeze(best, 1), ABSENT), ABSENT, -1)
    rows = order + unsqueeze(arange(images) * count, 1, 2)
    found = Candidates(reshape(boxes, [-1, 4]), classes + 1, best, rows)
    found = found.after(Suppression(nms_threshold, nms_eta, 1, keep_top_k))
    return found.results(*found.best(keep_top_k), with_lod=True)[0]


def _best_of_level(
    deltas: Value, scores: Value, anchors: Value, threshold: float, limit: int
) -> tuple[Value, Value, Value]:
    """The boxes, scores and classes of each image's best pairs of an anchor and a class."""
    require_boxes(deltas, "BBoxes", 3)
    require_boxes(anchors, "Anchors", 2)
    require(scores.rank == 3, f"Scores must have rank 3, not {scores.rank}")
    images, count, classes = scores.shape
    best, order = ranked(reshape(scores, [images, count * classes]), threshold, limit)
    places = order // classes
    deltas = op.Gather(reshape(deltas, [-1, 4]), places + unsqueeze(arange(images) * count, 1))
    return decoded(op.Gather(anchors, places), deltas, 1), best, order % classes
