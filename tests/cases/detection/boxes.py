import numpy as np

from support.detection_data import boxes, scores
from support.harness import ByConverter, array, canonical, case, floats, ragged

DECODE = {"code_type": "decode_center_size"}
PRIOR = array([[0.0, 0, 9, 19]])
LOG_2 = float(np.log(2))

CASES = [
    case(
        "box_coder",
        PriorBox=boxes(5),
        PriorBoxVar=scores(5, 4),
        TargetBox=ragged(boxes(3), [0, 1, 3]),
    ),
    # A pixel prior's centre is (5, 10), but the same box as a target has (4.5, 9.5).
    case(
        "box_coder",
        PriorBox=PRIOR,
        TargetBox=PRIOR,
        box_normalized=False,
        want=[[[-0.05, -0.025, 0, 0]]],
    ),
    case(
        "box_coder",
        PriorBox=PRIOR,
        TargetBox=array([[[1, 0, 0, 2 * LOG_2]]]),
        variance=[0.1, 0.1, 0.5, 0.5],
        box_normalized=False,
        want=[[[1, -10, 10, 29]]],
        **DECODE,
    ),
    case(
        "box_coder",
        PriorBox=ragged(boxes(3), [0, 3, 3]),
        PriorBoxVar=scores(3, 4),
        TargetBox=floats(3, 2, 4),
        axis=1,
        **DECODE,
    ),
    canonical(
        "box_coder", boxes(2, dtype="float64"), None, floats(3, 2, 4, dtype="float64"), **DECODE
    ),
    case("box_coder", PriorBox=boxes(0), TargetBox=floats(0, 2, 4), axis=1, **DECODE),
    case("box_coder", PriorBox=boxes(2), TargetBox=boxes(2), refused="rank 3, not 2", **DECODE),
    case(
        "box_coder",
        PriorBox=boxes(2),
        TargetBox=boxes(2),
        variance=[1],
        refused=ByConverter("4 entries"),
    ),
    # 25 / 2 rounds up to 13.
    case(
        "box_clip",
        Input=ragged([[-1.0, 2, 50, 50]], [0, 0, 1]),
        ImInfo=array([[5.0, 5, 1], [25, 40, 2]]),
        want=ragged([[0.0, 2, 19, 12]], [0, 0, 1]),
    ),
    case(
        "box_clip", Input=ragged(boxes(3, 2), [0, 2, 3]), ImInfo=array([[9.0, 20, 1], [25, 9, 0.5]])
    ),
    case(
        "box_clip", Input=boxes(3), ImInfo=array([[9.0, 20, 1]]), refused="needs a tensor with LoD"
    ),
    case(
        "box_decoder_and_assign",
        PriorBox=ragged(boxes(4), [0, 1, 4]),
        PriorBoxVar=scores(4),
        TargetBox=floats(4, 12),
        BoxScore=array([[0.9, 0.1, 0.2], [0, 0.5, 0.5], [0, -1, -2], [0, np.nan, 0]]),
        box_clip=0.2,
    ),
    case(
        "box_decoder_and_assign",
        PriorBox=PRIOR,
        PriorBoxVar=array([1.0, 1, 1, 1]),
        TargetBox=array([[0.0, 0, 0, 0, 1, 0, 9, 0]]),
        BoxScore=array([[0.9, 0.1]]),
        box_clip=LOG_2,
        want=([[0, 0, 9, 19, 5, 0, 24, 19]], [[5, 0, 24, 19]]),
    ),
    case("iou_similarity", X=ragged(boxes(3), [0, 1, 3]), Y=boxes(4)),
    case(
        "iou_similarity",
        X=array([[0.0, 0, 1, 1]]),
        Y=array([[1.0, 0, 2, 1], [5, 5, 6, 6]]),
        box_normalized=False,
        want=[[1 / 3, 0]],
    ),
    case("polygon_box_transform", Input=floats(2, 4, 3, 2), dynamic="all"),
    case(
        "polygon_box_transform",
        Input=np.ones((1, 2, 1, 2), "float32"),
        want=[[[[-1, 3]], [[-1, -1]]]],
    ),
    case("polygon_box_transform", Input=floats(1, 3, 2, 2), refused="even number of channels"),
]
