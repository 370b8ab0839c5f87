from itertools import product

import numpy as np

from support.harness import array, canonical, case, floats, weight

PADDINGS = ("zeros", "border", "reflection")
ROW = array([[[[1.0, 2.0, 3.0]]]])
NAN = np.nan
NOWHERE = array([[[[x, 0.0] for x in (np.inf, -np.inf, NAN, 1e30, -3e9)]]])
HALVES = array([[[[-1.5, 0.0], [-0.5, 0.0], [0.5, 0.0], [1.5, 0.0]]]])


def sample(shape, dtype="float32", **attrs):
    spatial = len(shape) - 2
    grid = floats(shape[0], *[4] * spatial, spatial, low=-3.2, high=3.2, dtype=dtype)
    grid[:, ::2] /= 3
    return canonical("grid_sample", floats(*shape, dtype=dtype), grid, dynamic="all", **attrs)


CASES = [
    *(
        sample(shape, dtype, mode=mode, padding_mode=padding, align_corners=corners)
        for shape, dtype in [((2, 2, 3, 5), "float32"), ((2, 2, 3, 2, 4), "float64")]
        for mode, padding, corners in product(("bilinear", "nearest"), PADDINGS, (True, False))
    ),
    *(sample((1, 2, 1, 3), padding_mode=padding) for padding in PADDINGS),
    sample((2, 2, 3, 5), "float64"),
    sample((0, 2, 3, 5)),
    canonical(
        "grid_sample",
        ROW[None],
        array([[[[[-1.25, 0.0, 0.0], [0.75, 0.0, 0.0]]]]]),
        mode="nearest",
        release=(3, 0),
        want=[[[[[0, 3]]]]],
    ),
    case("grid_sampler", X=ROW, Grid=HALVES, release=(1, 8), want=[[[[0.5, 1.5, 2.5, 1.5]]]]),
    case("grid_sampler", X=ROW, Grid=HALVES, mode="nearest", want=[[[[0, 2, 3, 0]]]]),
    canonical("grid_sample", ROW, HALVES, mode="nearest", want=[[[[1, 1, 3, 3]]]]),
    canonical("grid_sample", ROW, HALVES, mode="nearest", padding_mode="reflection"),
    case("grid_sampler", X=ROW, Grid=floats(1, 2, 2, 3), refused="2 entries"),
    case("grid_sampler", X=ROW, Grid=HALVES, mode="bicubic", refused="'bilinear', 'nearest'"),
    case(
        "affine_grid",
        Theta=np.eye(2, 3, dtype="float32")[None],
        output_shape=[1, 1, 1, 2],
        align_corners=False,
        want=[[[[-0.5, 0], [0.5, 0]]]],
    ),
    case("affine_grid", Theta=floats(2, 2, 3), output_shape=[2, 1, 3, 4], release=(1, 8)),
    case(
        "affine_grid", Theta=floats(2, 2, 3), OutputShape=array([2, 1, 3, 4], "int32"), dynamic=()
    ),
    canonical("affine_grid", floats(2, 2, 3), weight([2, 1, 1, 3]), dynamic="all"),
    canonical(
        "affine_grid",
        floats(2, 3, 4, dtype="float64"),
        weight([2, 1, 2, 3, 4]),
        align_corners=False,
    ),
    case("affine_grid", Theta=floats(2, 3, 3), output_shape=[2, 1, 3, 4], refused=r"\[N, 2, 3\]"),
    *(
        canonical("grid_sample", ROW, NOWHERE, mode=mode, padding_mode=padding, want=[[[want]]])
        for mode, padding, want in [
            ("bilinear", "zeros", [NAN, NAN, NAN, 0, 0]),
            ("bilinear", "border", [3, 1, NAN, 3, 1]),
            ("nearest", "zeros", [0, 0, 0, 0, 0]),
            ("nearest", "border", [3, 1, 0, 3, 1]),
        ]
    ),
    canonical(
        "grid_sample", ROW, NOWHERE[:, :, :3], padding_mode="reflection", want=[[[[NAN] * 3]]]
    ),
]
