import numpy as np

from support.harness import array, canonical, case, floats, weight

X, FILTER = floats(2, 4, 5, 6), weight(floats(6, 4, 2, 3))

CASES = [
    case(
        "deformable_conv",
        Input=X,
        Offset=floats(2, 12, 4, 4),
        Mask=floats(2, 6, 4, 4),
        Filter=FILTER,
        dynamic="all",
    ),
    case("deformable_conv_v1", Input=X, Offset=floats(2, 12, 4, 4) * 9, Filter=FILTER),
    canonical(
        "deformable_conv",
        X,
        floats(2, 24, 3, 6),
        floats(6, 2, 2, 3),
        floats(2, 12, 3, 6),
        strides=[2, 1],
        paddings=[1, 2],
        dilations=[1, 2],
        groups=2,
        deformable_groups=2,
    ),
    canonical(
        "deformable_conv",
        *(floats(*shape, dtype="float64") for shape in [(1, 2, 3, 3), (1, 8, 2, 2), (3, 2, 2, 2)]),
    ),
    # The row's offset comes first, and all is 0 outside.
    case(
        "deformable_conv_v1",
        Input=array([[[[2.0, 4]]]]),
        Offset=array([[[[0, -0.25]], [[0.5, 0]]]]),
        Filter=np.ones((1, 1, 1, 1), "float32"),
        want=[[[[3, 3]]]],
    ),
    case(
        "deformable_conv_v1",
        Input=X,
        Offset=floats(2, 12, 5, 6),
        Filter=FILTER,
        refused="output's size",
    ),
]
