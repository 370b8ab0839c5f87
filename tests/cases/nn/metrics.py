import numpy as np

from support.harness import array, canonical, case, floats, ints, weight

TOP = {"Out": floats(4, 2), "Indices": array([[0, 1], [2, 2], [1, 3], [3, 0]])}
LABEL = array([[1], [2], [0], [3]])

CASES = [
    case("accuracy", **TOP, Label=LABEL, want=(0.75, 3, 4)),
    case("accuracy", **TOP, Label=LABEL, release=(1, 8), want=([0.75], [3], [4])),
    canonical("accuracy", floats(0, 2), ints(0, 2), ints(0, 1), fetch=(1, 1, 1), want=(0, 0, 0)),
    case("accuracy", **TOP, Label=weight(-LABEL), refused="a label is negative"),
    case(
        "mean_iou",
        Predictions=array([[0, 1], [1, 3]], "int32"),
        Labels=array([[0, 1], [0, 3]], "int32"),
        num_classes=4,
        want=(2 / 3, [1, 1, 0, 0], [1, 1, 0, 1]),
    ),
    case(
        "mean_iou",
        Predictions=array([0, 1]),
        Labels=array([0, 0]),
        InWrongs=[array([1, 0], "int32"), array([0, 2], "int32")],
        InCorrects=[array([1, 1], "int32")],
        InMeanIou=[array([1.0])],
        num_classes=2,
        release=(1, 8),
        want=([1.375], [2, 3], [2, 1]),
    ),
    case("mean_iou", Predictions=ints(0), Labels=ints(0), num_classes=2, want=np.nan),
    case("mean_iou", Predictions=array([0]), Labels=weight([2]), num_classes=2, refused="range"),
]
