"""Matrix NMS, which lowers the scores of overlapping boxes."""

from dataclasses import replace

import numpy as np

from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.ops.detection._candidates import Candidates
from paddleops.converter.ops.detection._suppression import edges_and_area, overlap
from paddleops.converter.ops.detection.boxes import require_boxes
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    cast,
    constant,
    full,
    loop,
    maximum,
    op,
    slice_axis,
    unsqueeze,
)
from paddleops.converter.toolkit.sorting import (
    ascending_order,
    count_true,
    flat,
    group_by_id,
    pick,
    top,
    true_positions,
)

# Ranks compared in one step. Whole matrices would take groups * ranks^2 of memory.
_BAND = 16


@lowers(
    "matrix_nms",
    discontinuous=True,
    gives_detections=True,
    multiclass_nms=True,
    near_zero="magnifies",
)
def matrix_nms(
    bboxes: Value,
    scores: Value,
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
) -> tuple[Value, ...]:
    require_boxes(bboxes, "BBoxes", 3)
    found = Candidates.of_shared_boxes(bboxes, scores, background_label, score_threshold)
    found = found.ranked(nms_top_k)
    sigma = gaussian_sigma if use_gaussian else None
    decays_of = _decays if current().target.varying_sizes else _padded_decays

    def lowered(some: Candidates) -> Candidates:
        decays = decays_of(some.boxes, some.groups, int(not normalized), sigma)
        return replace(some, scores=some.scores * decays)

    if keep_top_k > 0 and score_threshold >= 0:
        # A score only falls, and only for better boxes. So once the first few of each class are
        # done, a box that starts below the last of those to be kept no longer matters.
        leaders = lowered(found.at(true_positions(found.groups.positions < _BAND)))
        images = group_by_id(leaders.images, leaders.image_count)
        padded = images.pad(leaders.scores, maximum(images.longest, keep_top_k))
        bounds = op.Gather(top(padded, keep_top_k)[0], -1, axis=1)
        found = found.at(true_positions(found.scores >= pick(bounds, found.images)))
    found = lowered(found)
    found = found.at(true_positions(found.scores > post_threshold))
    return found.at(found.best(keep_top_k)).results(with_lod)


def _decays(boxes: Value, segments: Segments, extra: int, sigma: float | None) -> Value:
    """The factor of each box's score."""
    groups, counts = segments.count, segments.lengths
    steps = (segments.longest + (_BAND - 1)) // _BAND
    # With the largest groups first, those that reach a rank are a prefix.
    order = ascending_order(-counts)
    rows = unsqueeze(pick(segments.starts, order), 1) + arange(steps * _BAND)
    rows = op.Min(rows, boxes.shape[0] - 1)
    edges = [pick(edge, rows) for edge in edges_and_area(boxes, extra)]

    def step(number: Value, worst: Value) -> list[Value]:
        """`worst` is each earlier box's largest overlap with a better one."""
        start = number * _BAND
        end, active = start + _BAND, count_true(counts > start)
        so_far = [_corner(edge, active, end) for edge in edges]
        band = [unsqueeze(slice_axis(edge, start, end, 1), 2) for edge in so_far]
        iou, is_apart = overlap(band, [unsqueeze(edge, 1) for edge in so_far], extra)
        is_better = arange(end) < unsqueeze(arange(_BAND) + start, 1)
        iou = _counted(iou, is_better & ~is_apart)
        worst = op.Concat(_corner(worst, active, start), op.ReduceMax(iou, [2], keepdims=0), axis=1)
        decay = _least_decay(iou, unsqueeze(worst, 1), is_better, sigma)
        return [worst, op.Pad(decay, [0, 0, groups - active, 0], shape=[groups, _BAND])]

    _, bands = loop(step, [full([groups, 0], 0, boxes.dtype)], trips=steps)
    ranks, places = segments.positions, segments.spread(ascending_order(order))
    return pick(flat(bands), (ranks // _BAND * groups + places) * _BAND + ranks % _BAND)


def _padded_decays(boxes: Value, segments: Segments, extra: int, sigma: float | None) -> Value:
    """`_decays`, with the same sizes at every step."""
    length = maximum(segments.longest, 1)
    shape, places = [segments.count, length], arange(length)
    edges = edges_and_area(segments.pad(boxes, length), extra)

    def step(_: Value, start: Value, worst: Value, decays: Value) -> list[Value]:
        ranks = op.Min(arange(_BAND) + start, length - 1)
        band = [unsqueeze(op.Gather(edge, ranks, axis=1), 2) for edge in edges]
        is_better = places < unsqueeze(ranks, 1)
        iou, is_apart = overlap(band, [unsqueeze(edge, 1) for edge in edges], extra)
        iou = _counted(iou, is_better & ~is_apart)

        def updated(old: Value, of_band: Value) -> Value:
            # Later ranks get numbers too, which their own step replaces.
            new = op.Gather(of_band, op.Clip(places - start, 0, _BAND - 1), axis=1)
            return op.Where(places < start, old, new, shape=shape)

        worst = updated(worst, op.ReduceMax(iou, [2], keepdims=0))
        earlier = unsqueeze(op.Where(places < start + _BAND, worst, 0), 1)
        return [start + _BAND, worst, updated(decays, _least_decay(iou, earlier, is_better, sigma))]

    zeros = full(shape, 0, boxes.dtype)
    state = [constant(0), zeros, zeros]
    decays = loop(step, state, proceed=lambda start, *_: start < length)[2]
    return segments.unpad(decays)


def _counted(iou: Value, counts: Value) -> Value:
    # Paddle passes over NaN, here and among the decays.
    return op.Where(counts & op.Equal(iou, iou), iou, 0)


def _corner(x: Value, rows: Dim, columns: Dim) -> Value:
    return op.Slice(x, [0, 0], [rows, columns], [0, 1], shape=[rows, columns])


def _least_decay(iou: Value, worst: Value, is_better: Value, sigma: float | None) -> Value:
    if sigma is not None:
        exponent = op.ReduceMin(worst * worst - iou * iou, [2], keepdims=0)
        return op.Min(op.Exp(exponent * sigma), 1)
    # A box that another covers whole would divide by 0, and lowers no score.
    is_covered = cast(op.Equal(worst, 1), iou.dtype)
    decays = (1 + is_covered - iou) / (1 - worst + is_covered)
    floor = op.Where(is_better, cast(-np.inf, iou.dtype), 1)
    return op.Min(op.ReduceMin(op.Max(decays, floor), [2], keepdims=0), 1)
