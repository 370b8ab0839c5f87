import numpy as np

from support.harness import array, canonical, case, floats, whole
from support.programs import step, var

SIZES = array([[60, 90], [48, 32]], "int32")
HEAD = {"anchors": [10, 13, 16, 30], "class_num": 2, "conf_thresh": 0.4}
TWO_CELLS = {
    "X": np.zeros((1, 6, 1, 2), "float32"),
    "ImgSize": array([[32, 64]], "int32"),
    "anchors": [8, 8],
}

CASES = [
    case("yolo_box", X=floats(2, 14, 3, 4), ImgSize=SIZES, dynamic="all", **HEAD),
    case("yolo_box", X=floats(2, 14, 3, 4), ImgSize=SIZES, clip_bbox=False, scale_x_y=1.2, **HEAD),
    canonical(
        "yolo_box",
        floats(2, 16, 2, 3, dtype="float64"),
        SIZES,
        iou_aware=True,
        iou_aware_factor=0.25,
        fetch=(1, 1),
        **HEAD,
    ),
    case(
        "yolo_box", **TWO_CELLS, want=([[[12, 12, 20, 20], [44, 12, 52, 20]]], [[[0.25], [0.25]]])
    ),
    case("yolo_box", **TWO_CELLS, release=(1, 8), want=[[[24, 12, 40, 20], [88, 12, 63, 20]]]),
    case("yolo_box", **TWO_CELLS, conf_thresh=0.6, want=([[[0] * 4] * 2], [[[0], [0]]])),
    case("yolo_box", X=floats(2, 13, 3, 4), ImgSize=SIZES, refused="14 channels", **HEAD),
    # Faint scores keep their digits.
    whole(
        "the logarithm of a score",
        {
            "vars": [var("x", [1, 6, 1, 1]), var("size", [1, 2], dtype="int32")],
            "ops": [
                step(
                    "yolo_box",
                    {"X": "x", "ImgSize": "size"},
                    {"Boxes": "boxes", "Scores": "scores"},
                    anchors=[1, 1],
                    class_num=1,
                    conf_thresh=0.0,
                ),
                step("log", {"X": "scores"}, {"Out": "y"}),
            ],
            "fetch": ["y"],
        },
        {
            "x": array([0, 0, 0, 0, -20.0, -16]).reshape(1, 6, 1, 1),
            "size": array([[9, 9]], "int32"),
        },
        want=[[[-36]]],
    ),
]
