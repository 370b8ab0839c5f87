from support.detection_data import boxes, scores
from support.harness import array, case, floats

USUAL = {"score_threshold": 0.2, "nms_top_k": -1, "keep_top_k": -1, "post_threshold": 0.1}


def matrix(**given):
    batch = {"BBoxes": boxes(2, 50), "Scores": scores(2, 3, 50) * array([[1], [0.3], [0.9]])}
    return case("matrix_nms", **batch | USUAL | given)


CASES = [
    matrix(dynamic="all"),
    matrix(use_gaussian=True, normalized=False, background_label=-1),
    matrix(nms_top_k=5, keep_top_k=7, release=(1, 8), fetch={"Out": 1, "Index": 1}),
    matrix(keep_top_k=3),
    matrix(score_threshold=2, keep_top_k=3),
    matrix(BBoxes=floats(2, 50, 4), use_gaussian=True),
    matrix(BBoxes=boxes(2, 50, dtype="float64"), Scores=scores(2, 3, 50, dtype="float64")),
    # The copy's score falls to 0, and it lowers no other.
    matrix(
        BBoxes=array([[[0.0, 0, 2, 2], [0, 0, 2, 2], [0, 0, 2, 1]]]),
        Scores=array([[[0.9, 0.8, 0.6]]]),
        background_label=-1,
        want=([[0, 0.9, 0, 0, 2, 2], [0, 0.3, 0, 0, 2, 1]], [[0], [2]], [2]),
    ),
    matrix(Scores=scores(50, 3), refused="Scores must have rank 3"),
]
