"""Matrix NMS, which lowers the scores of overlapping boxes."""

from paddleops.converter.graph import (
    Dim,
    Value,
    arange,
    cast,
    filled,
    loop,
    op,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.ops import lowers
from paddleops.converter.ops.detections import Candidates
from paddleops.converter.ops.suppression import (
    ABSENT,
    ascending,
    count_true,
    edges_of,
    overlap,
)

# Ranks compared in one step. Whole matrices would take groups * ranks^2 of memory.
_BAND = 16


@lowers("matrix_nms")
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
    found = Candidates.of_shared_boxes(bboxes, scores, background_label, score_threshold, nms_top_k)
    boxes, best = found.by_group()
    is_candidate = best > ABSENT
    # With the largest groups first, those that reach a rank are a prefix.
    counts = count_true(is_candidate)
    order = ascending(-counts)
    sigma = gaussian_sigma if use_gaussian else None
    decays = _decays(op.Gather(boxes, order), counts, int(not normalized), sigma)
    found = found.rescored(
        op.Where(is_candidate, best * op.Gather(decays, ascending(order)), ABSENT)
    )
    return found.results(*found.best(keep_top_k, post_threshold), with_lod)


def _decays(boxes: Value, counts: Value, extra: int, sigma: float | None) -> Value:
    """[groups, ranks]: the factor of each score."""
    groups, ranks, _ = boxes.shape
    steps = (ranks + (_BAND - 1)) // _BAND
    padded = steps * _BAND
    boxes = op.Pad(boxes, [0, 0, 0, 0, padded - ranks, 0], shape=[groups, padded, 4])
    edges = edges_of(boxes)

    def step(number: Value, worst: Value) -> list[Value]:
        """`worst` is each earlier box's largest overlap with a better one."""
        start = number * _BAND
        end, active = start + _BAND, count_true(counts > start)
        so_far = [_corner(edge, active, end) for edge in edges]
        band = [unsqueeze(slice_axis(edge, start, end, 1), 2) for edge in so_far]
        iou, is_apart = overlap(band, [unsqueeze(edge, 1) for edge in so_far], extra)
        is_better = arange(end) < unsqueeze(arange(_BAND) + start, 1)
        # Paddle passes over NaN, here and among the decays.
        iou = op.Where(is_better & ~is_apart & op.Equal(iou, iou), iou, 0)
        worst = op.Concat(_corner(worst, active, start), op.ReduceMax(iou, [2], keepdims=0), axis=1)
        decay = _least_decay(iou, unsqueeze(worst, 1), is_better, sigma)
        return [worst, op.Pad(decay, [0, 0, groups - active, 0], shape=[groups, _BAND])]

    _, bands = loop(step, [filled([groups, 0], 0, boxes.dtype)], trips=steps)
    bands = transpose(reshape(bands, [steps, groups, _BAND]), [1, 0, 2])
    return slice_axis(reshape(bands, [groups, padded]), 0, ranks, 1)


def _corner(x: Value, rows: Dim, columns: Dim) -> Value:
    return op.Slice(x, [0, 0], [rows, columns], [0, 1], shape=[rows, columns])


def _least_decay(iou: Value, worst: Value, is_better: Value, sigma: float | None) -> Value:
    if sigma is not None:
        exponent = op.ReduceMin(worst * worst - iou * iou, [2], keepdims=0)
        return op.Min(op.Exp(exponent * sigma), 1)
    # A box that another covers whole would divide by 0, and lowers no score.
    is_covered = cast(op.Equal(worst, 1), iou.dtype)
    decays = (1 + is_covered - iou) / (1 - worst + is_covered)
    floor = op.Where(is_better, cast(ABSENT, iou.dtype), 1)
    return op.Min(op.ReduceMin(op.Max(decays, floor), [2], keepdims=0), 1)
