import numpy as np

from support.harness import array, canonical, case, floats, ints

GRID = np.arange(25, dtype="float32").reshape(1, 1, 5, 5)
TIED = ints(2, 2, 7, 9, high=3, dtype="float64")


def fractional(x, output_size, u=0.3, **others):
    name = f"fractional_max_pool{x.ndim - 2}d"
    return canonical(
        name, x, output_size=output_size, random_u=u, fetch=(1, 1), dynamic="all", **others
    )


CASES = [
    case("spp", X=GRID, pyramid_height=2, pooling_type="max", want=[[24, 6, 9, 21, 24]]),
    case("spp", X=GRID, pyramid_height=2, pooling_type="avg", want=[[12, 3, 5.5, 15.5, 18]]),
    *(
        case("spp", X=x, pyramid_height=4, pooling_type=kind, dynamic="all")
        for kind in ("max", "avg")
        for x in (TIED, floats(2, 3, 5, 2), floats(0, 2, 8, 8))
    ),
    case("spp", X=GRID, pyramid_height=0, pooling_type="max", refused="pyramid_height"),
    fractional(GRID, [1, 2], kernel_size=[2, 2], want=([[[[6, 9]]]], [[[[6, 9]]]])),
    *(fractional(TIED, [3, 4], u) for u in (0.01, 0.5, 0.99)),
    fractional(TIED, [7, 1]),
    fractional(floats(2, 2, 5, 6, 7), [2, 3, 4], kernel_size=[2, 3, 2]),
    fractional(floats(0, 2, 5, 6), [2, 3]),
    fractional(floats(1, 2, 5, 6, dtype="float16"), [2, 3]),
    fractional(array([[[[np.nan, 1, -np.inf, np.nan]]]]), [1, 2], kernel_size=[1, 2]),
    fractional(GRID, [5, 5], u=0.0, kernel_size=[1, 1], want=GRID),
    fractional(GRID, [5, 5], kernel_size=[2, 2], refused="X is too small"),
]
