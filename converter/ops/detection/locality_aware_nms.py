"""EAST's NMS, which first merges each run of overlapping boxes into their weighted mean."""

from paddleops.converter.base.dtypes import FLOAT64, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.detection._candidates import Candidates, boxes_or_polygons, quotient
from paddleops.converter.ops.detection._polygons import Polygons, coordinates_of
from paddleops.converter.ops.detection._suppression import Suppression, edges_and_area, overlap
from paddleops.converter.toolkit import (
    Segments,
    Value,
    arange,
    cast,
    loop,
    minimum,
    op,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.sorting import flat, true_positions

# A step looks at twice as many boxes as the last one settled, within these limits.
_LEAST_WINDOW, _MOST_WINDOW = 48, 1024


@lowers(
    "locality_aware_nms",
    discontinuous=True,
    gives_detections=True,
    multiclass_nms=True,
    near_zero="magnifies",
)
def locality_aware_nms(
    bboxes: Value,
    scores: Value,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = -1,
) -> Value:
    bboxes = boxes_or_polygons(bboxes)
    image_count, count, width = bboxes.shape
    has_one_class = scores.rank == 3 and (
        isinstance(scores.shape[1], Value) or scores.shape[1] == 1
    )
    require(has_one_class, "Scores must have rank 3 and one class")
    scores = flat(require_shape(scores, [image_count, 1, count], "Scores"))
    boxes, extra = reshape(bboxes, [image_count * count, width]), int(not normalized)
    rows = arange(boxes.shape[0])
    images = quotient(rows, count)

    opens_run = _find_runs(boxes, scores, op.Equal(rows, images * count), nms_threshold, extra)
    runs = _runs(opens_run)
    means, totals = _running_means(boxes, scores, runs)
    lasts = runs.ends - 1
    found = Candidates(image_count, 1, means, rows, images, totals).at(lasts)
    found = found.at(true_positions((found.scores > score_threshold) & (background_label != 0)))
    found = found.ranked().after(Suppression(nms_threshold, nms_eta, extra, keep_top_k, nms_top_k))
    return found.results(with_lod=True)[0]


def _find_runs(
    boxes: Value, scores: Value, opens_image: Value, threshold: float, extra: int
) -> Value:
    """Which boxes do not join the mean of the run before them.

    Each depends on the one before, but a step for each box would be slow. So a step guesses for
    many, and checks them together. Up to the first wrong guess all are settled, and the outcome
    of the check is the next guess.
    """
    count = boxes.shape[0]

    def check_window(
        _: Value, opens_run: Value, start: Value, settled: Value, size: Value
    ) -> list[Value]:
        """`start` is where the last settled box's run opens."""
        end = minimum(settled + size, count)
        guess, some = slice_axis(opens_run, start, end), slice_axis(boxes, start, end)
        means, _ = _running_means(some, slice_axis(scores, start, end), _runs(guess))
        iou = _iou(
            slice_axis(boxes, settled, end),
            slice_axis(means, settled - start - 1, end - start - 1),
            extra,
        )
        opens = ~(iou > threshold) | slice_axis(opens_image, settled, end)
        rows = arange(end - settled) + settled
        is_right = op.Equal(opens, slice_axis(opens_run, settled, end))
        reached = op.ReduceMin(op.Where(is_right, end, rows + 1), keepdims=0)
        start = op.ReduceMax(op.Where(opens & (rows < reached), rows, start), keepdims=0)
        size = op.Clip((reached - settled) * 2, _LEAST_WINDOW, _MOST_WINDOW)
        return [op.ScatterElements(opens_run, rows, opens), start, reached, size]

    # The first guess goes by the bounds of each box and of the one before.
    bounds, pixel = (boxes, extra) if boxes.shape[1] == 4 else (_bounds(boxes), 0)
    previous = op.Gather(bounds, op.Max(arange(count) - 1, 0))
    guess = opens_image | ~(_iou(bounds, previous, pixel) > threshold)
    state = [guess, *(cast(number, INT64) for number in (0, 1, _LEAST_WINDOW))]
    return loop(check_window, state, proceed=lambda _, __, settled, ___: settled < count)[0]


def _bounds(polygons: Value) -> Value:
    xs, ys = coordinates_of(polygons)
    ends = [extreme(x, [0]) for extreme in (op.ReduceMin, op.ReduceMax) for x in (xs, ys)]
    return transpose(op.Concat(*ends, axis=0), [1, 0])


def _runs(opens_run: Value) -> Segments:
    count = opens_run.shape[0]
    return Segments(op.Concat(true_positions(opens_run), [count], axis=0), count)


def _running_means(boxes: Value, scores: Value, runs: Segments) -> tuple[Value, Value]:
    """The weighted mean and the total score of each box and those before it in its run."""
    weights, width = unsqueeze(cast(scores, FLOAT64), 1), boxes.shape[1]
    positions = runs.positions

    # Differences of one CumSum would lose small scores, and spread a NaN to later runs.
    def double_reach(_: Value, sums: Value, reach: Value) -> list[Value]:
        far = true_positions(positions >= reach)
        added = op.Gather(sums, far) + op.Gather(sums, far - reach)
        return [op.ScatterND(sums, unsqueeze(far, 1), added), reach * 2]

    terms = op.Concat(cast(boxes, FLOAT64) * weights, weights, axis=1)
    longest = runs.longest
    sums, _ = loop(double_reach, [terms, cast(1, INT64)], proceed=lambda _, reach: reach < longest)
    totals = slice_axis(sums, width, width + 1, 1)
    means = cast(slice_axis(sums, 0, width, 1) / totals, boxes.dtype)
    return op.Where(unsqueeze(positions > 0, 1), means, boxes), cast(flat(totals), scores.dtype)


def _iou(first: Value, second: Value, extra: int) -> Value:
    if first.shape[1] == 4:
        iou, is_apart = overlap(edges_and_area(first, extra), edges_and_area(second, extra), extra)
        return op.Where(is_apart, 0, iou)
    rows = arange(first.shape[0])
    return Polygons.of(op.Concat(first, second, axis=0)).iou(rows, rows + first.shape[0])
