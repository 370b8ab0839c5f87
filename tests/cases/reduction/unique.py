import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ints, weight

REPEATS = array([3, 3, 1, 2, 1, 1])
PAIRS = array([[3, 1], [-1, 2], [3, 1], [-1, -2]])
SAMPLES = array([1.0, 2.0, 1.0, 4.0, 5.0])
ROWS = array([[1.0], [-2.0], [-3.0]])
ALL = (1, 1, 1, 1)

CASES = [
    canonical(
        "unique", REPEATS, fetch=ALL, want=([1, 2, 3], [2, 3, 0], [2, 2, 0, 1, 0, 0], [3, 1, 2])
    ),
    canonical(
        "unique", PAIRS, axis=[0], dtype="int32", fetch=ALL, want=[[-1, -2], [-1, 2], [3, 1]]
    ),
    canonical("unique", ints(2, 9, 1, high=2, dtype="float64"), axis=[-2], fetch=ALL),
    canonical("unique", ints(3, 4, dtype="int32"), fetch=ALL),
    canonical("unique", floats(0), fetch=ALL),
    canonical("unique", floats(0, 2), axis=[0], fetch=ALL),
    case(
        "unique",
        X=REPEATS,
        dtype=2,
        fetch={"Out": 1, "Index": 1},
        want=([3, 1, 2], [0, 0, 1, 2, 1, 1]),
    ),
    case("unique_with_counts", X=REPEATS, want=([3, 1, 2], [0, 0, 1, 2, 1, 1], [2, 3, 1])),
    case("unique_consecutive", X=REPEATS, want=([3, 1, 2, 1], [0, 0, 1, 2, 3, 3], [2, 1, 1, 2])),
    case("unique_consecutive", X=array([[0.0, 0, 1], [0, 0, 0]]), axis=[1], dtype=2, dynamic="all"),
    case("unique_consecutive", X=ints(0, 2)),
    case("bincount", X=REPEATS, minlength=5, want=[0, 3, 1, 2, 0]),
    case("bincount", X=ints(6, dtype="int32"), Weights=REPEATS),
    canonical("bincount", ints(0), floats(0), np.int64(2), want=[0, 0]),
    case("bincount", X=weight([1, -1]), refused="must not be negative"),
    case("histogram", X=SAMPLES, bins=4, max=4, want=[0, 2, 1, 1]),
    case("histogram", X=array([2.0, 2.0]), bins=4, want=[0, 0, 2, 0]),
    case("histogram", X=ints(4, 9, low=-7, dtype="int32"), bins=5),
    case("histogram", X=floats(0), bins=2, want=[0, 0]),
    canonical("histogram", SAMPLES, SAMPLES, bins=2, max=4.0, density=True, want=[0.125, 0.375]),
    case("histogram", X=SAMPLES, min=2, max=1, refused=ByConverter("must not be above")),
    *(
        case(
            "segment_pool",
            X=ROWS,
            SegmentIds=array([1, 1, 3]),
            pooltype=name,
            want=[[0], [pooled], [0], [-3]],
        )
        for name, pooled in (("SUM", -1), ("MEAN", -0.5), ("MAX", 1), ("MIN", -2))
    ),
    case("segment_pool", X=array([[1], [2]], "float16"), SegmentIds=array([0, 0]), want=[[3]]),
    case("segment_pool", X=floats(0, 2), SegmentIds=ints(0)),
    case("segment_pool", X=ROWS, SegmentIds=weight([1, 0, 2]), refused="must be sorted"),
    # A NaN equals nothing, and sorts last.
    canonical(
        "unique",
        array([2, np.nan, 0, np.nan, 2, np.inf]),
        fetch=(1, 1, 1, 1),
        want=([0, 2, np.inf, np.nan, np.nan], [2, 0, 5, 1, 3], [1, 3, 0, 4, 1, 2], [1, 2, 1, 1, 1]),
    ),
    canonical(
        "unique", array([2, np.nan, 1, np.nan, 2]), is_sorted=False, want=[2, np.nan, 1, np.nan]
    ),
    canonical(
        "unique",
        array([[2, np.nan], [1, 1], [2, np.nan], [1, 1]]),
        axis=[0],
        want=[[1, 1], [2, np.nan], [2, np.nan]],
    ),
]
