"""Region proposals, and their routing between the levels of a feature pyramid."""

import math
from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.detection._quickselect import quickselect
from paddleops.converter.reference.detection._suppression import best_first, greedy
from paddleops.converter.reference.detection.boxes import (
    apply_deltas,
    areas_of,
    image_of_each,
    image_offsets,
    inside,
    sides_of,
)
from paddleops.converter.reference.ragged import Ragged, offsets_of


@computes("generate_proposals")
def generate_proposals(
    scores: Array,
    bbox_deltas: Array,
    im_shape: Array,
    anchors: Array,
    variances: Array,
    *,
    pre_nms_top_n: int,
    post_nms_top_n: int,
    nms_thresh: float,
    min_size: float,
    eta: float,
    pixel_offset: bool = True,
    scaled_min_size: bool = False,
    never_empty: bool = True,
    with_lod: bool = False,
) -> tuple[Ragged, Ragged, Array]:
    extra = 1 if pixel_offset else 0
    count, per_cell, *size = scores.shape
    require_shape(bbox_deltas, (count, per_cell * 4, *size), "BboxDeltas")
    require(anchors.size == math.prod(bbox_deltas.shape[1:]), "each score must have an anchor")
    require(variances.size == anchors.size, "each anchor must have its variances")
    require(len(im_shape) >= count, "the images' shapes must have a row for each image")
    images = []  # each is rows of a box and its score
    for planes, moves, shape in zip(scores, bbox_deltas, im_shape[:count], strict=True):
        objectness = np.moveaxis(planes, 0, -1).ravel()
        deltas = np.moveaxis(moves, 0, -1).reshape(-1, 4) * variances.reshape(-1, 4)
        boxes = apply_deltas(anchors.reshape(-1, 4), deltas, extra, math.log(1000 / 16))
        boxes = inside(boxes, shape[0], shape[1], extra)
        sides = sides_of(boxes, 0) / (shape[2] if scaled_min_size else 1) + extra
        order = best_first(objectness, pre_nms_top_n or -1)
        if nms_thresh <= 0 < pre_nms_top_n < len(objectness):
            order = quickselect(objectness, pre_nms_top_n)
        order = order[(sides[order] >= max(min_size, 1)).all(-1)]
        if nms_thresh > 0:
            order = order[greedy(boxes[order], nms_thresh, eta, extra, post_nms_top_n or -1)]
        rows = np.column_stack([boxes[order], objectness[order]])
        images.append(np.zeros((1, 5), rows.dtype) if never_empty and not len(rows) else rows)
    counts = np.array([len(rows) for rows in images], np.int32)
    table = np.concatenate([np.empty((0, 5), scores.dtype), *images])
    lod = (offsets_of(counts),) if with_lod else ()
    return Ragged(table[:, :4], lod), Ragged(table[:, 4:], lod), counts


@computes("running_totals")
def running_totals(counts: Array) -> Array:
    return np.cumsum(counts, dtype=np.int64)


@computes("distribute_fpn_proposals")
def distribute_fpn_proposals(
    fpn_rois: Ragged,
    rois_num: Array | None = None,
    *,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = True,
) -> tuple[list[Ragged], list[Array], Array]:
    offsets = image_offsets(fpn_rois, rois_num)
    owners = image_of_each(offsets)
    scales = np.sqrt(areas_of(fpn_rois.data, 1 if pixel_offset else 0)) / refer_scale + 1e-6
    levels = np.nan_to_num(np.floor(np.log2(scales) + refer_level), nan=min_level)
    levels = levels.clip(min_level, max_level)
    rois, counts = [], []
    for level in range(min_level, max_level + 1):
        lengths = np.bincount(owners[levels == level], minlength=len(offsets) - 1)
        rois.append(Ragged(fpn_rois.data[levels == level], (offsets_of(lengths),)))
        counts.append(lengths.astype(np.int32))
    restore = np.argsort(np.argsort(levels, kind="stable"))
    return rois, counts, restore[:, None].astype(np.int32)


@computes("collect_fpn_proposals")
def collect_fpn_proposals(
    multi_level_rois: Sequence[Array],
    multi_level_scores: Sequence[Ragged],
    multi_level_rois_num: Sequence[Array] | None = None,
    *,
    post_nms_topn: int,
) -> tuple[Ragged, Array]:
    require(
        [len(rois) for rois in multi_level_rois] == [x.data.size for x in multi_level_scores],
        "each level must have a score for each of its RoIs",
    )
    owners, image_counts = [], set()
    for level, scores in enumerate(multi_level_scores):
        counts = multi_level_rois_num[level] if multi_level_rois_num else None
        offsets, image = image_offsets(scores, counts), 0
        image_counts.add(len(offsets))
        for true_image in image_of_each(offsets):
            # Paddle moves on by one image at most, so it lags after an image with no RoI.
            image += int(true_image > image)
            owners.append(image)
    require(len(image_counts) == 1, "each level must have as many images")
    all_scores = np.concatenate([scores.data.ravel() for scores in multi_level_scores])
    # Of equal scores, the later comes first.
    best = np.argsort(all_scores, kind="stable")[::-1][:post_nms_topn]
    chosen = sorted(best, key=owners.__getitem__)
    # An image with no RoI left has no sequence either, unless it is the first.
    first, *others = np.bincount(np.array(owners, np.int64)[chosen], minlength=1)
    lengths = np.array([first, *filter(None, others)], np.int32)
    rois = Ragged(np.concatenate(multi_level_rois)[chosen], (offsets_of(lengths),))
    return rois, np.pad(lengths, (0, len(offsets) - 1 - len(lengths)))
