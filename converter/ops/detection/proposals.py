"""Region proposals, and their routing between the levels of a feature pyramid."""

import math
from collections.abc import Sequence

from paddleops.converter.base.dtypes import INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.ops.detection._quickselect import select_best
from paddleops.converter.ops.detection._suppression import Suppression
from paddleops.converter.ops.detection.boxes import (
    area_unless_flipped,
    clipped,
    decoded,
    edges_of,
    first_images,
    images_of,
    require_boxes,
    require_im_info,
)
from paddleops.converter.toolkit import (
    Segments,
    Value,
    arange,
    cast,
    minimum,
    op,
    require_equal,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.sorting import (
    among,
    ascending_order,
    count_true,
    flat,
    flip_rows,
    pick,
    stable_order,
    top,
    true_positions,
)

_LOG_SCALE_LIMIT = math.log(1000 / 16)


@lowers("generate_proposals", discontinuous=True)
def generate_proposals(
    scores: Value,
    bbox_deltas: Value,
    im_shape: Value,
    anchors: Value,
    variances: Value,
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
) -> tuple[Value, ...]:
    require(scores.rank == bbox_deltas.rank == 4, "Scores and BboxDeltas must have rank 4")
    require(im_shape.rank == 2, f"the images' shapes must have rank 2, not {im_shape.rank}")
    images, per_cell, height, width = scores.shape
    count, extra = height * width * per_cell, int(pixel_offset)
    anchors, variances = reshape(anchors, [-1, 4]), reshape(variances, [-1, 4])
    anchors = require_equal(anchors, anchors.shape[0], count, "each score must have an anchor")
    message = "each anchor must have its variances"
    variances = require_equal(variances, variances.shape[0], anchors.shape[0], message)
    bbox_deltas = require_shape(bbox_deltas, [images, per_cell * 4, height, width], "BboxDeltas")
    im_shape = first_images(im_shape, images, "ImInfo" if scaled_min_size else "ImShape")
    scores = reshape(transpose(scores, [0, 2, 3, 1]), [images, count])
    if nms_thresh <= 0 < pre_nms_top_n:
        order = select_best(scores, pre_nms_top_n)
        scores = op.GatherElements(scores, order, axis=1)
    else:
        scores, order = top(scores, minimum(count, pre_nms_top_n) if pre_nms_top_n > 0 else count)

    deltas = reshape(transpose(bbox_deltas, [0, 2, 3, 1]), [images * count, 4])
    deltas = op.Gather(deltas, order + unsqueeze(arange(images) * count, 1))
    deltas *= op.Gather(variances, order)
    boxes = decoded(op.Gather(anchors, order), deltas, extra, _LOG_SCALE_LIMIT)
    im_shape = cast(im_shape, boxes.dtype)
    boxes = clipped(boxes, unsqueeze(im_shape, 1), extra)

    kept = _is_large(boxes, im_shape, max(min_size, 1), extra, scaled_min_size)
    if nms_thresh > 0:
        limit = post_nms_top_n if post_nms_top_n > 0 else -1
        kept = _suppressed(boxes, kept, Suppression(nms_thresh, eta, extra, limit))
    if never_empty:
        # An image with no proposal gets one of zeros.
        kept = op.Concat(kept, unsqueeze(op.Equal(count_true(kept), 0), 1), axis=1)
        boxes, scores = op.Pad(boxes, [0, 0, 0, 0, 1, 0]), op.Pad(scores, [0, 0, 0, 1])

    positions, counts = true_positions(kept), count_true(kept)
    lod = [Segments.from_lengths(counts).offsets] if with_lod else []
    rois = op.Gather(reshape(boxes, [-1, 4]), positions)
    probabilities = unsqueeze(pick(flat(scores), positions), 1)
    return rois.with_lod(lod), probabilities.with_lod(lod), cast(counts, INT32)


def _suppressed(boxes: Value, is_candidate: Value, suppression: Suppression) -> Value:
    """The mask, with only the survivors left."""
    if not current().target.varying_sizes:
        return suppression.padded_survivors(boxes, is_candidate)
    rows, images = true_positions(is_candidate), Segments.from_lengths(count_true(is_candidate))
    kept = suppression.survivors(op.Gather(reshape(boxes, [-1, 4]), rows), images)
    return reshape(op.ScatterElements(flat(is_candidate), rows, kept), is_candidate.shape)


def _is_large(boxes: Value, im_shape: Value, least: float, extra: int, is_scaled: bool) -> Value:
    left, top_edge, right, bottom = edges_of(boxes)
    narrowest = op.Min(right - left, bottom - top_edge)
    if is_scaled:
        require_im_info(im_shape)
        narrowest /= slice_axis(im_shape, 2, 3, 1)
    return narrowest + extra >= least


@lowers("running_totals", internal=True)
def running_totals(counts: Value) -> Value:
    return op.CumSum(cast(counts, INT64), 0)


@lowers("distribute_fpn_proposals", discontinuous=True)
def distribute_fpn_proposals(
    fpn_rois: Value,
    rois_num: Value | None = None,
    *,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = True,
) -> tuple[list[Value], list[Value], Value]:
    require_boxes(fpn_rois, "FpnRois", 2)
    require(min_level <= max_level, "min_level cannot be above max_level")
    images = images_of(fpn_rois, rois_num)
    sides = op.Sqrt(area_unless_flipped(edges_of(fpn_rois), int(pixel_offset)))
    scales = sides / refer_scale + 1e-6
    # The level is floor(log2(scale)) + refer_level. Comparing needs no logarithm to be exact.
    bounds = [2.0 ** (level - refer_level) for level in range(min_level + 1, max_level + 1)]
    levels = count_true(unsqueeze(scales, 1) >= bounds)

    rois, counts, rows = [], [], []
    for level in range(max_level - min_level + 1):
        is_here = op.Equal(levels, level)
        rows.append(true_positions(is_here))
        here = among(images, is_here)
        counts.append(cast(here.lengths, INT32))
        rois.append(op.Gather(fpn_rois, rows[-1]).with_lod([here.offsets]))
    restore = ascending_order(op.Concat(*rows, axis=0, shape=[fpn_rois.shape[0]]))
    return rois, counts, unsqueeze(cast(restore, INT32), 1)


@lowers("collect_fpn_proposals", discontinuous=True)
def collect_fpn_proposals(
    multi_level_rois: Sequence[Value],
    multi_level_scores: Sequence[Value],
    multi_level_rois_num: Sequence[Value] | None = None,
    *,
    post_nms_topn: int,
) -> tuple[Value, Value]:
    counts: Sequence[Value | None] = multi_level_rois_num or [None] * len(multi_level_scores)
    is_even = len(multi_level_rois) == len(multi_level_scores) == len(counts)
    require(is_even, "the lists must have the same length")
    require(post_nms_topn >= 0, f"post_nms_topN cannot be negative, as {post_nms_topn} is")
    levels = list(map(images_of, multi_level_scores, counts))
    message = "each level must have a score for each of its RoIs"
    by_level = [
        require_equal(scores, scores.shape[0], rois.shape[0], message)
        for rois, scores in zip(multi_level_rois, map(flat, multi_level_scores), strict=True)
    ]
    scores = op.Concat(*by_level, axis=0)
    for level in levels[1:]:
        message = "each level must have as many images"
        scores = require_equal(scores, level.count, levels[0].count, message)
    # Of equal scores, Paddle puts the later first.
    best = -1 - top(flip_rows(scores), minimum(scores.shape[0], post_nms_topn))[1]
    owners = op.Gather(op.Concat(*map(_owners, levels), axis=0), best)
    rois = op.Gather(op.Concat(*multi_level_rois, axis=0), op.Gather(best, stable_order(owners)))

    # An image with no RoI left has no sequence either, unless it is the first.
    images = arange(levels[0].count)
    lengths = count_true(op.Equal(unsqueeze(images, 1), owners))
    lengths = op.Gather(lengths, true_positions((lengths > 0) | op.Equal(images, 0)))
    padded = op.Pad(lengths, [0, levels[0].count - lengths.shape[0]], shape=images.shape)
    return rois.with_lod([Segments.from_lengths(lengths).offsets]), cast(padded, INT32)


def _owners(level: Segments) -> Value:
    """Each row's image, as Paddle counts: it moves on by one image a row at most."""
    past_end = op.Max(unsqueeze(arange(level.rows) + 1, 1) - level.ends, 0)
    return op.ReduceMin(arange(level.count) + past_end, [1], keepdims=0)
