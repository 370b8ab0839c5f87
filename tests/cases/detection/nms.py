import numpy as np

from support.detection_data import boxes, counts, polygons, scores
from support.harness import ByConverter, array, canonical, case, floats, ints, ragged

LIMITS = {"score_threshold": 0.3, "nms_top_k": 8, "keep_top_k": 10}
BATCH = {"BBoxes": boxes(3, 20), "Scores": scores(3, 4, 20) * array([[[1.0]], [[0]], [[1]]])}
ROIS = {"BBoxes": ragged(boxes(9, 3), [0, 5, 5, 9]), "Scores": scores(9, 3)}
SOME_FLIPPED = np.concatenate([boxes(1, 19), boxes(1, 1)[..., ::-1]], axis=1)
SQUARE = [0, 0, 4, 0, 4, 4, 0, 4]
# A square of 9 by 9 with a hole of 4 by 4, and the same square without one.
RING = [0, 0, 9, 0, 9, 9, 0, 9, 0, 0, 2, 2, 2, 6, 6, 6, 6, 2, 2, 2, 0, 0, 0, 0]
DISC = RING[:8] + [0, 0] * 8


def multiclass(version="3", **given):
    return case(f"multiclass_nms{version}", **BATCH | LIMITS | given)


def keeps(kept, given, **attrs):
    """One class, whose boxes have equal scores."""
    return multiclass(
        BBoxes=array([given], "float32"),
        Scores=np.ones((1, 1, len(given)), "float32"),
        background_label=-1,
        fetch={"Index": 1},
        want=[[row] for row in kept],
        **attrs,
    )


def retinanet(**given):
    usual = {
        "BBoxes": [floats(2, 12, 4) / 4, floats(2, 3, 4) / 4],
        "Scores": [scores(2, 12, 3), scores(2, 3, 3)],
        "Anchors": [boxes(12), boxes(3)],
        "ImInfo": array([[40.0, 30, 1], [33, 45, 2]]),
    }
    attrs = {**LIMITS, "nms_threshold": 0.4, "nms_eta": 1.0}
    return case("retinanet_detection_output", **usual | attrs | given)


CASES = [
    multiclass(dynamic="all"),
    multiclass("", background_label=2, normalized=False),
    multiclass("2", nms_top_k=-1, keep_top_k=-1, background_label=-1),
    multiclass(nms_threshold=0.9, nms_eta=0.7),
    multiclass(Scores=np.round(scores(3, 4, 20) * 3)),
    multiclass(BBoxes=boxes(2, 9, dtype="float64"), Scores=scores(2, 3, 9, dtype="float64")),
    multiclass(BBoxes=floats(3, 20, 4), normalized=False),
    multiclass(BBoxes=boxes(0, 5), Scores=scores(0, 2, 5)),
    multiclass(BBoxes=boxes(2, 0), Scores=scores(2, 2, 0), dynamic="all"),
    multiclass(keep_top_k=0),
    multiclass(nms_top_k=0),
    *(
        # One image needs no grouping. Flipped boxes send some classes, but not all, one by one.
        multiclass(BBoxes=SOME_FLIPPED, Scores=scores(1, 6, 20), nms_top_k=4, keep_top_k=count)
        for count in (-1, 0, 5, 99)
    ),
    multiclass(Scores=scores(3, 20, 20), background_label=13),
    multiclass(Scores=np.where(scores(3, 4, 20, seed=1) < 0.3, np.nan, scores(3, 4, 20))),
    multiclass("", score_threshold=2, want=ragged([[-1.0]], [0, 1])),
    multiclass("2", score_threshold=2, want=ragged(np.zeros((0, 6), "float32"), [0, 0, 0, 0])),
    multiclass("2", **ROIS, keep_top_k=3, dynamic="all"),
    multiclass("", BBoxes=ragged(boxes(0, 3), [0, 0]), Scores=scores(0, 3), want=[[-1]]),
    canonical(
        "multiclass_nms3", boxes(9, 3), scores(9, 3), counts(0, 9), fetch=(1, 1, 1), **LIMITS
    ),
    # An overlap of exactly the threshold is allowed.
    keeps([0, 1], [[0, 0, 2, 2], [0, 0, 2, 1], [0, 0, 2, 1.5]], nms_threshold=0.5),
    # The threshold falls to 0.45 after the first box.
    keeps([0], [[0, 0, 2, 2], [0, 0, 2, 1]], nms_threshold=0.9, nms_eta=0.5),
    # Two empty boxes that touch overlap by 0 / 0, which suppresses.
    keeps([0, 2], [[1, 1, 1, 1], [1, 1, 1, 1], [3, 3, 3, 3]]),
    # A flipped box is not righted.
    keeps([0, 1], [[0, 0, 2, 2], [2, 0, 0, 2]]),
    # Pixel boxes with a gap of under 1 do not overlap.
    keeps([0, 1], [[0, 0, 0, 9], [0.1, 0, 0.1, 9]], normalized=False),
    multiclass(BBoxes=polygons(3, 20), dynamic=(0, 1)),
    multiclass("", BBoxes=polygons(3, 20, vertices=8), normalized=False),
    multiclass("2", BBoxes=polygons(3, 20, vertices=12), nms_top_k=-1, keep_top_k=-1),
    multiclass(BBoxes=polygons(3, 20, vertices=16), nms_threshold=0.6, nms_eta=0.7),
    multiclass(BBoxes=polygons(2, 9, dtype="float64"), Scores=scores(2, 3, 9, dtype="float64")),
    multiclass(BBoxes=polygons(2, 0), Scores=scores(2, 2, 0), dynamic=(0, 1)),
    multiclass(BBoxes=polygons(3, 20), keep_top_k=0),
    # Outlines that cross themselves, and vertices and edges that coincide.
    multiclass(BBoxes=floats(3, 20, 8)),
    multiclass(BBoxes=floats(3, 20, 16), nms_threshold=0.6),
    multiclass(BBoxes=ints(3, 20, 8, high=4, dtype="float32"), nms_threshold=0.31),
    # A diamond of the other winding covers exactly half of the square.
    keeps([0, 1], [SQUARE, [2, 0, 0, 2, 2, 4, 4, 2]], nms_threshold=0.5),
    keeps([0], [SQUARE, [2, 0, 0, 2, 2, 4, 4, 2]], nms_threshold=0.49),
    # Polygons that only touch do not overlap, nor do those whose signed area is 0.
    keeps([0, 1], [[0, 0, 3, 0, 4, 4, 0, 4], [3, 0, 7, 0, 7, 4, 4, 4]], nms_threshold=0.0),
    keeps([0, 1, 2], [SQUARE, [1, 1] * 4, [0, 0, 4, 4, 4, 0, 0, 4]], nms_threshold=0.0),
    # A hole in the intersection is added to its area: (81 + 16) / (65 + 81 - 97) is 1.98.
    keeps([0], [RING, DISC], nms_threshold=1.9),
    keeps([0, 1], [RING, DISC], nms_threshold=2.0),
    multiclass(BBoxes=floats(3, 20, 6), refused="or 32 coordinates, not 6"),
    multiclass(BBoxes=boxes(3, 19), refused="same number of boxes"),
    multiclass(BBoxes=boxes(9, 3), Scores=scores(9, 3), refused="needs a tensor with LoD"),
    case("nms", Boxes=boxes(30), iou_threshold=0.3),
    case("nms", Boxes=boxes(0), iou_threshold=0.3),
    canonical("nms", boxes(30, dtype="float64"), threshold=0.3),
    canonical(
        "nms", array([[1.0, 1, 1, 1]] * 2 + [[0, 0, 2, 2]] * 2), threshold=0.5, want=[0, 1, 2]
    ),
    retinanet(),
    retinanet(nms_threshold=0.8, nms_eta=0.7, nms_top_k=-1, dynamic="all"),
    retinanet(Scores=[np.zeros((2, 12, 3), "float32"), np.zeros((2, 3, 3), "float32")]),
    # The last level ignores the threshold, and labels start at 1.
    retinanet(
        BBoxes=[np.zeros((1, 1, 4), "float32")] * 2,
        Scores=[array([[[0.2]]]), array([[[0.1]]])],
        Anchors=[array([[0.0, 0, 4, 4]]), array([[8.0, 8, 30, 12]])],
        ImInfo=array([[20.0, 20, 2]]),
        want=ragged([[1, 0.1, 4, 4, 9, 6]], [0, 1]),
    ),
    retinanet(keep_top_k=-1, refused=ByConverter("cannot be negative")),
]
