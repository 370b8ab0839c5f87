"""Greedy non-maximum suppression."""

from collections.abc import Sequence

from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.ops.detection._candidates import (
    Candidates,
    live_positions,
    passing_entries,
    quotient,
)
from paddleops.converter.ops.detection._padded_nms import padded_nms
from paddleops.converter.ops.detection._suppression import Suppression
from paddleops.converter.ops.detection.boxes import (
    clipped,
    decoded,
    edges_of,
    images_of,
    original_sizes,
    require_boxes,
)
from paddleops.converter.toolkit import Value, arange, cast, maximum, op, reshape, slice_axis
from paddleops.converter.toolkit.sorting import (
    ascending_order,
    best_of_each,
    flat,
    group_by_id,
    one_group,
    pick,
    true_positions,
)


@lowers("nms", near_zero="magnifies")
def nms(x: Value, *, threshold: float = 1.0, padded: bool = False) -> Value:
    """If padded, zeros follow the kept indices, up to the number of boxes."""
    require_boxes(x, "Boxes", 2)
    require(threshold >= 0, f"the threshold cannot be negative, as {threshold} is")
    left, top, right, bottom = edges_of(x)
    # Here, unlike in the other ops, a box with no area overlaps nothing.
    has_area = (right > left) & (bottom > top)
    rows = true_positions(has_area)
    group = one_group(rows.shape[0])
    kept = Suppression(threshold).survivors(op.Gather(x, rows), group)
    indices = true_positions(op.ScatterElements(~has_area, rows, kept))
    if padded:
        return op.Pad(indices, [0, x.shape[0] - indices.shape[0]], shape=[x.shape[0]])
    return indices


@lowers(
    "multiclass_nms3",
    discontinuous=True,
    gives_detections=True,
    multiclass_nms=True,
    near_zero="magnifies",
)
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
    suppression = Suppression(nms_threshold, nms_eta, int(not normalized), keep_top_k, nms_top_k)
    is_bounded = scores.rank == 3 and nms_top_k > 0 and bboxes.shape[-1] == 4
    if is_bounded and not current().target.varying_sizes:
        found = padded_nms(bboxes, scores, background_label, score_threshold, suppression)
        return found.results(with_lod)
    if has_class_boxes := scores.rank == 2:
        images = images_of(bboxes, rois_num)
        found = Candidates.of_rois(bboxes, scores, images, background_label, score_threshold)
    else:
        found = Candidates.of_shared_boxes(bboxes, scores, background_label, score_threshold)
    found = found.ranked().after(suppression)
    if keep_top_k >= 0:
        best = found.best(keep_top_k)
        found = found.at(pick(best, ascending_order(best)))
    if has_class_boxes:
        # Within a class, these go by RoI and not by score.
        found = found.at(ascending_order(found.group_ids * found.table.shape[0] + found.rows))
    return found.results(with_lod)


@lowers("mark_no_detections", internal=True)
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


@lowers("retinanet_detection_output", discontinuous=True, gives_detections=True)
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
    boxes, images, labels, best = (op.Concat(*parts, axis=0) for parts in zip(*levels, strict=True))
    im_info = cast(im_info, boxes.dtype)
    sizes, scales = original_sizes(im_info), slice_axis(im_info, 2, 3, 1)
    boxes = clipped(boxes / op.Gather(scales, images), op.Gather(sizes, images), 1)

    image_count, _, classes = scores[0].shape
    rows, groups = arange(boxes.shape[0]), images * (classes + 1) + labels + 1
    found = Candidates(image_count, classes + 1, boxes, rows, groups, best)
    found = found.ranked().after(Suppression(nms_threshold, nms_eta, 1, keep_top_k))
    return found.at(found.best(keep_top_k)).results(with_lod=True)[0]


def _best_of_level(
    deltas: Value, scores: Value, anchors: Value, threshold: float, limit: int
) -> tuple[Value, ...]:
    """The boxes, images, classes and scores of each image's best pairs of an anchor and a class."""
    require_boxes(deltas, "BBoxes", 3)
    require_boxes(anchors, "Anchors", 2)
    require(scores.rank == 3, f"Scores must have rank 3, not {scores.rank}")
    image_count, count, classes = scores.shape
    live = live_positions(scores, 2, threshold)
    scores = op.Gather(reshape(scores, [image_count * count, classes]), live)
    which, labels, best = passing_entries(scores, scores > threshold)
    rows = pick(live, which)
    chosen = best_of_each(group_by_id(quotient(rows, count), image_count), best, limit)
    rows = pick(rows, chosen)
    images = quotient(rows, count)
    deltas = op.Gather(reshape(deltas, [-1, 4]), rows)
    boxes = decoded(op.Gather(anchors, rows - images * count), deltas, 1)
    return boxes, images, pick(labels, chosen), pick(best, chosen)
