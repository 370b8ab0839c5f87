import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged

NAN = np.nan
ROW = array([2, 3, 0, 5])
LOWEST = np.finfo("float32").min

CASES = [
    case("cumsum", X=ROW, exclusive=True, reverse=True, want=[8, 5, 5, 0]),
    case("cumsum", X=ragged(floats(3, 2), [0, 1, 3]), axis=0),
    case("cumsum", X=ints(3, 2, dtype="int32"), flatten=True, dynamic="all"),
    canonical("cumsum", floats(2, 3), np.int64(-2)),
    canonical("cumsum", floats(), 0),
    case("cumprod", X=ROW, dim=0, want=[2, 6, 0, 0]),
    case("cumprod", X=floats(2, 9, 3, dtype="float64"), dim=-2, dynamic="all"),
    canonical("cumprod", ROW, dim=0, exclusive=True, reverse=True, want=[0, 0, 5, 1]),
    canonical("cumprod", floats(0, 2), dim=0, exclusive=True, reverse=True),
    canonical("cumprod", floats(), dim=-1),
    case("logcumsumexp", X=array([-np.inf, -900, -900, 900]), want=[LOWEST, -900, -899.3069, 900]),
    case("logcumsumexp", X=floats(3, 7), flatten=True, exclusive=True, reverse=True),
    canonical("logcumsumexp", floats(5, 2, dtype="float64"), axis=0),
    case(
        "cummax",
        x=array([1, 3, 3, 2, NAN, 5, NAN]),
        want=([1, 3, 3, 3, NAN, NAN, NAN], [0, 1, 2, 2, 4, 4, 6]),
    ),
    case("cummin", x=ints(9, 2, 3, dtype="int32"), axis=0, dtype=2, dynamic="all"),
    canonical("cummin", floats(), fetch=(1, 1)),
    canonical("cummax", ragged([2, 1], [0, 1, 2]), want=ragged([2, 2], [0, 1, 2])),
    canonical("cummin", ragged([2, 1], [0, 1, 2]), want=ragged([2, 1], [0, 1, 2])),
    case("cumsum", X=array([100, 100], "int8"), want=array([100, -56], "int8")),
]
