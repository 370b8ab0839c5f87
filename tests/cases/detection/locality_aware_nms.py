import numpy as np

from support.detection_data import boxes, polygons, scores
from support.harness import array, case, floats, ragged

# Each box is a little to the right of the last, so where a run ends depends on where it began.
DRIFTING = array([0, 0, 9, 9], "float32") + np.arange(300, dtype="f")[:, None] * array([1.0, 0] * 2)


def merging(given, **more):
    usual = {
        "BBoxes": given,
        "Scores": scores(len(given), 1, given.shape[1], dtype=given.dtype.name),
    }
    limits = {"score_threshold": 0.3, "nms_top_k": 8, "keep_top_k": 6, "nms_threshold": 0.25}
    return case("locality_aware_nms", **usual | limits | more)


CASES = [
    merging(boxes(3, 20), dynamic="all"),
    merging(boxes(2, 20, dtype="float64"), normalized=False, nms_top_k=-1, keep_top_k=-1),
    merging(polygons(3, 20), dynamic=(0, 1)),
    merging(polygons(2, 20, vertices=8), nms_threshold=0.6, nms_eta=0.7),
    merging(floats(2, 20, 8)),
    merging(DRIFTING[None], nms_top_k=-1, keep_top_k=-1),
    merging(np.tile(boxes(1, 1), (2, 300, 1))),
    merging(polygons(2, 1)),
    merging(polygons(2, 0), dynamic=(0, 1), want=[[-1]]),
    merging(boxes(2, 5), background_label=0, want=ragged([[-1.0]], [0, 1])),
    # Scores add up, and pass the threshold together.
    merging(
        array([[[0.0, 0, 4, 4], [1, 0, 5, 4], [9, 9, 12, 12]]]),
        Scores=array([[[0.1, 0.3, 0.2]]]),
        want=ragged([[0, 0.4, 0.75, 0, 4.75, 4]], [0, 1]),
    ),
    merging(boxes(2, 5), Scores=scores(2, 3, 5), refused="one class"),
]
