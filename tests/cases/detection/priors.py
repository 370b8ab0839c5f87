import numpy as np

from support.harness import ByConverter, case, floats

USUAL = {
    "Input": floats(1, 1, 2, 3),
    "Image": floats(1, 1, 20, 33),
    "variances": [0.1, 0.1, 0.2, 0.2],
}
ONE_CELL = {"Input": floats(1, 1, 1, 1), "Image": floats(1, 1, 10, 10)}


def priors(op_type="prior_box", **given):
    return case(op_type, **USUAL | given, dynamic="all")


def dense(**given):
    usual = {"densities": [2, 3], "fixed_sizes": [8, 20], "fixed_ratios": [1, 2]}
    return priors("density_prior_box", **usual | given)


SQUARE, WIDE, LARGER = [0.4, 0.4, 0.6, 0.6], [0.3, 0.45, 0.7, 0.55], [0.3, 0.3, 0.7, 0.7]
SHAPES = {**ONE_CELL, "min_sizes": [2], "max_sizes": [8], "aspect_ratios": [4], "flip": False}

CASES = [
    priors(min_sizes=[4, 30], max_sizes=[9, 40], aspect_ratios=[2, 1, 0.5, 3]),
    priors(min_sizes=[30], clip=False, step_w=7, step_h=9.5, offset=0.25),
    priors(min_sizes=[4], step_w=7, Input=floats(1, 1, 2, 3, dtype="float64")),
    priors(**SHAPES, want=[[[SQUARE, WIDE, LARGER]]]),
    priors(**SHAPES, min_max_aspect_ratios_order=True, want=[[[SQUARE, LARGER, WIDE]]]),
    priors(min_sizes=[4], max_sizes=[5, 6], refused=ByConverter("as many as min_sizes")),
    priors(min_sizes=[0], refused=ByConverter("above 0")),
    dense(),
    dense(clip=False, flatten_to_2d=True, step_w=30, step_h=17),
    # A cell of 10 has three parts of 3 whole pixels, so the boxes are off centre.
    dense(
        **ONE_CELL,
        densities=[3],
        fixed_sizes=[1],
        fixed_ratios=[1],
        flatten_to_2d=True,
        want=(np.array([[x, y, x + 1, y + 1] for y in (1, 4, 7) for x in (1, 4, 7)]) / 10).tolist(),
    ),
    dense(densities=[2], refused="as many as fixed_sizes"),
]
