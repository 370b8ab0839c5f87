import numpy as np

from support.harness import array, canonical, case, floats, weight

NAN, INF = np.nan, np.inf
SINGULAR = array([[1.0, 2.0], [2.0, 4.0]])
ROOTS = floats(2, 4, 4, dtype="float64")
PIVOTS = array([[3, 3], [2, 4]], "int32")

CASES = [
    case("cholesky", X=array([[4.0, NAN], [2.0, 5.0]]), want=[[2, 0], [1, 2]]),
    case("cholesky", X=array([[4.0, 2.0], [NAN, 5.0]]), upper=True, want=[[2, 1], [0, 2]]),
    case("cholesky", X=array([[1.0, 0.0], [NAN, 5.0]]), want=[[1, 0], [NAN, NAN]]),
    case("cholesky", X=ROOTS @ ROOTS.swapaxes(1, 2), dynamic="all"),
    case("cholesky", X=floats(0, 2, 2)),
    case("cholesky", X=floats(2, 3), refused="must be square"),
    case("cholesky", X=array([[1]]), refused="float32 or float64"),
    case("cholesky", X=array([1.0]), refused="needs matrices"),
    case("lu", X=SINGULAR, pivots=True, want=([[2, 4], [0.5, 0]], [2, 2], [2])),
    canonical("lu", SINGULAR * 0, fetch=(1, 1, 1), want=(SINGULAR * 0, [1, 2], 1)),
    case("lu", X=floats(2, 5, 3, dtype="float64"), dynamic="all"),
    case("lu", X=floats(2, 1, 2, 4)),
    case("lu", X=floats(0, 2, 2)),
    case("lu", X=SINGULAR, pivots=False, refused="without pivoting"),
    case("lu_unpack", X=floats(2, 4, 2), Pivots=PIVOTS, dynamic="all"),
    case(
        "lu_unpack",
        X=array([[2.0, 4.0, 7.0], [0.5, 1.0, 1.5]]),
        Pivots=array([2, 2], "int32"),
        want=([[0, 1], [1, 0]], [[1, 0], [0.5, 1]], [[2, 4, 7], [0, 1, 1.5]]),
    ),
    canonical("lu_unpack", floats(2, 4, 2), PIVOTS, unpack_ludata=False),
    case("lu_unpack", X=SINGULAR, Pivots=weight([0, 1], "int32"), refused="row numbers from 1"),
    case("qr", X=array([[3.0], [4.0]]), want=([[-0.6], [-0.8]], [[-5]])),
    case("qr", X=-np.eye(2, dtype="float32"), want=(np.eye(2).tolist(), [[-1, 0], [0, -1]])),
    *(
        case("qr", X=floats(2, *sizes, dtype="float64"), mode=mode, dynamic="all")
        for sizes in [(5, 3), (2, 4)]
        for mode in ["reduced", "complete"]
    ),
    case("qr", X=floats(4, 3), mode="r", fetch={"R": 1}),
    case("qr", X=floats(0, 3, 2)),
    case("slogdeterminant", Input=array([[0.0, 1.0], [np.e, 0.0]]), want=[-1, 1]),
    case("slogdeterminant", Input=SINGULAR, release=(2, 4), want=[[0], [-INF]]),
    case("slogdeterminant", Input=SINGULAR * NAN, want=[0, NAN]),
    case("slogdeterminant", Input=floats(6, 5, 5, dtype="float64"), dynamic="all"),
    canonical("slogdet_v2", floats(3, 4, 4) * 1e30, fetch=(1, 1)),
    canonical("slogdet_v2", floats(2, 0, 0), fetch=(1, 1), dynamic="all", want=([1, 1], [0, 0])),
]
