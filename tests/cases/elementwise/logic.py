import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged

NAN, INF = np.nan, np.inf
ODD = array([NAN, INF, -INF, 0])
TINY, ZERO = array([1e-9, 1e-7]), array([0.0])
COMPARISONS = "equal not_equal less_than less_equal greater_than greater_equal"

CASES = [
    *(
        case(name, X=ints(4, 5, high=2, dtype=dtype), Y=ints(5, high=2, dtype=dtype))
        for name in [*COMPARISONS.split(), "logical_and", "logical_or", "logical_xor"]
        for dtype in ("bool", "int64", "float32")
    ),
    case("less_than", X=ragged(floats(2, 3), [0, 2]), Y=floats(2), axis=0),
    case("logical_not", X=ODD, want=[False, False, False, True]),
    case("equal", X=ODD, Y=ODD, want=[False, True, True, True]),
    case("equal", X=TINY, Y=ZERO, want=[True, False]),
    canonical("equal", TINY, ZERO, want=[False, False]),
    case("equal_all", X=ints(2, 3), Y=ints(2, 3), dynamic="all", want=True),
    case("equal_all", X=array([1, 1]), Y=array([1]), want=False),
    case("equal_all", X=array([1, 1]), Y=array([1, 2]), release=(2, 4), want=[False]),
    case("isclose", Input=array([1, 2, NAN]), Other=array([2, 1, NAN]), rtol="0.5", want=[1, 0, 0]),
    case("allclose", Input=ODD, Other=ODD, equal_nan=True, want=True),
    case("allclose", Input=TINY, Other=ZERO, Atol=array([1e-6]), dynamic=(), want=True),
    case("isclose", Input=ODD, Other=ODD, atol="small", refused="atol must be a number"),
    case("isnan_v2", X=ODD, want=[True, False, False, False]),
    case("isinf_v2", X=ODD.astype("float64"), want=[False, True, True, False]),
    case("isfinite_v2", X=ODD, want=[False, False, False, True]),
    case("isfinite_v2", X=array([1]), want=[True]),
    case("isnan", X=ODD, want=[True]),
    case("isinf", X=TINY, want=[False]),
    case("isfinite", X=ODD, want=[False]),
    case("is_empty", X=floats(0, 3), release=(1, 8), want=[True]),
    case("is_empty", X=ODD, want=False),
    case("equal_reduce", X=array([[1, 1], [2, 2]]), Y=array([1, 2]), axis=0, want=[True]),
    case("equal_reduce", X=array([[1, 1], [2, 2]]), Y=array([1, 2]), want=[False]),
]
