"""The tables' tolerance is wider than the step that nextafter takes, so here it is exact."""

import numpy as np
import pytest

from paddleops.converter.export.build import build
from support.harness import case, run, session


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("goal", [np.inf, -np.inf, 0.0, -0.0, 1.0, np.nan])
def test_every_power_of_two_and_its_neighbours(dtype, goal):
    limits = np.finfo(dtype)
    powers = np.ldexp(1.0, np.arange(limits.minexp - limits.nmant, limits.maxexp)).astype(dtype)
    ends = np.array([0, limits.max, np.inf, np.nan], dtype)
    sizes = [powers, powers * 1.37, np.nextafter(powers, 0), np.nextafter(powers, np.inf), ends]
    x = np.concatenate([*sizes, *(-size for size in sizes)])
    y = np.full_like(x, goal)
    row = case("nextafter", x=x, y=y)
    (got,) = run(session(build(row.program(True)).whole()), row.feeds).values()
    with np.errstate(over="ignore"):
        want = np.nextafter(x, y)
    np.testing.assert_array_equal(got, want)
    np.testing.assert_array_equal(np.signbit(got[want == 0]), np.signbit(want[want == 0]))
