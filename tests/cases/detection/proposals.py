import numpy as np

from support.detection_data import boxes, counts, scores
from support.harness import array, canonical, case, floats, ragged

HEAD = {
    "Scores": scores(2, 3, 4, 5),
    "BboxDeltas": floats(2, 12, 4, 5),
    "Anchors": boxes(4, 5, 3),
    "Variances": scores(4, 5, 3, 4),
    "pre_nms_topN": 30,
    "post_nms_topN": 12,
    "nms_thresh": 0.6,
    "min_size": 3.0,
    "eta": 1.0,
}
LEVELS = {"min_level": 2, "max_level": 4, "refer_level": 3, "refer_scale": 8}
SQUARES = array([[0.0, 0, side, side] for side in (16, 7, 8, 100, 0)])


def proposals(*, outputs="RpnRois RpnRoiProbs RpnRoisNum", **given):
    info, fetch = array([[30.0, 35, 1], [25, 28, 2]]), dict.fromkeys(outputs.split(), 1)
    return case("generate_proposals", ImInfo=info, fetch=fetch, **HEAD | given)


def proposals_v2(**given):
    return case("generate_proposals_v2", ImShape=array([[30.0, 35], [25, 28]]), **HEAD | given)


def collected(*levels, **given):
    """Each level is its scores and their offsets. A RoI repeats its score."""
    columns = [(array(values)[:, None], offsets) for values, offsets in levels]
    return case(
        "collect_fpn_proposals",
        MultiLevelRois=[ragged(column.repeat(4, 1), offsets) for column, offsets in columns],
        MultiLevelScores=[ragged(*level) for level in columns],
        **given,
    )


CASES = [
    proposals(dynamic="all"),
    proposals(eta=0.8, nms_thresh=0.9, pre_nms_topN=0, post_nms_topN=0),
    proposals(release=(1, 8), outputs="RpnRois RpnRoisLod"),
    proposals(release=(1, 8), outputs="RpnRoisLod", min_size=99, want=[0, 0]),
    proposals(min_size=99, want=([[0] * 4] * 2, [[0]] * 2, [1, 1])),
    proposals(nms_thresh=0, dynamic="all"),
    proposals(nms_thresh=0, Scores=np.round(scores(2, 3, 4, 5) * 4)),
    proposals(nms_thresh=0, pre_nms_topN=60, dynamic="all"),
    proposals_v2(),
    proposals_v2(pixel_offset=False, BboxDeltas=floats(2, 12, 4, 5) * 9),
    proposals_v2(Anchors=boxes(59), refused="each score must have an anchor"),
    canonical(
        "distribute_fpn_proposals",
        SQUARES,
        counts(2, 0, 3),
        pixel_offset=False,
        fetch=(0, 3, 1),
        want=([1, 0, 1], [0, 0, 1], [1, 0, 1], [[3], [0], [2], [4], [1]]),
        **LEVELS,
    ),
    case(
        "distribute_fpn_proposals",
        FpnRois=ragged(boxes(6), [0, 2, 6]),
        fetch={"MultiFpnRois": 3, "RestoreIndex": 1},
        **LEVELS,
    ),
    case(
        "distribute_fpn_proposals",
        FpnRois=ragged(boxes(0), [0, 0]),
        fetch={"MultiFpnRois": 3, "RestoreIndex": 1},
        **LEVELS,
    ),
    collected(([0.1, 0.9, 0.5], [0, 1, 3]), ([0.3, 0.5, 0.7], [0, 2, 3]), post_nms_topN=4),
    # The middle image is left out.
    collected(
        ([0.8, 0.1, 0.9], [0, 1, 2, 3]),
        post_nms_topN=2,
        want=(ragged([[0.8] * 4, [0.9] * 4], [0, 1, 2]), [1, 1, 0]),
    ),
    # After an image with no RoI, Paddle counts the next row as that image's.
    collected(
        ([0.1, 0.2, 0.3], [0, 1, 1, 3]), post_nms_topN=9, fetch={"RoisNum": 1}, want=[1, 1, 1]
    ),
    canonical(
        "collect_fpn_proposals",
        [boxes(4), boxes(3)],
        [np.ones((4, 1), "float32"), scores(3, 1)],
        [counts(1, 3), counts(2, 1)],
        post_nms_topn=5,
        fetch=(1, 1),
    ),
]
