import numpy as np

from support.harness import array, canonical, case, floats, weight

A = floats(2, 3, 3, dtype="float64")
B = floats(4, 1, 3, 2, dtype="float64")
PIVOTS = array([[3, 3, 3], [2, 2, 3]], "int32")
RANK_ONE = array([[1.0, 1.0], [1.0, 1.0], [0.0, 0.0]])
TARGETS = array([[1.0], [3.0], [1.0]])
SHORTEST = ([[1], [1]], [], 1)
SOLVED = {"Solution": 1, "Residuals": 1}

CASES = [
    case("solve", X=array([[0.0, 2.0], [4.0, 0.0]]), Y=array([2.0, 2.0]), want=[0.5, 1]),
    case("solve", X=A, Y=B, dynamic="all"),
    case("solve", X=A, Y=A[:, 0]),
    case("solve", X=weight(A), Y=B),
    case("solve", X=A, Y=B[0, 0]),
    case("solve", X=A, Y=A[0], dynamic=()),
    case("solve", X=floats(0, 3, 3), Y=floats(0, 3, 2)),
    case("solve", X=floats(3, 3), Y=floats(2, 2), refused="as many rows"),
    case("solve", X=A, Y=floats(3), refused="one dtype"),
    *(
        case("triangular_solve", X=A, Y=B, upper=upper, transpose=transpose, unitriangular=unit)
        for upper, transpose, unit in [(1, 0, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1)]
    ),
    case(
        "triangular_solve",
        X=array([[1.0, 1.0], [np.nan, 0.0]]),
        Y=array([[1.0], [1.0]]),
        want=[[-np.inf], [np.inf]],
    ),
    case("cholesky_solve", X=B, Y=A, dynamic="all"),
    case("cholesky_solve", X=array([[8.0]]), Y=array([[2.0]]), upper=True, want=[[2]]),
    case("cholesky_solve", X=B[0, 0], Y=A, upper=True),
    *(canonical("lu_solve", B, A, PIVOTS, trans=trans, dynamic="all") for trans in "NT"),
    *(
        case(
            "lstsq",
            X=floats(2, rows, columns, dtype="float64"),
            Y=floats(2, rows, 2, dtype="float64", seed=1),
            driver=driver,
            rcond=1e-9,
            fetch=SOLVED if driver == "gels" else None,
            dynamic="all",
        )
        for rows, columns in [(5, 3), (2, 4)]
        for driver in ["gels", "gelsd"]
    ),
    case("lstsq", X=RANK_ONE * 0, Y=TARGETS, fetch=SOLVED, want=([[0], [0]], [11])),
    case("lstsq", X=RANK_ONE, Y=TARGETS, driver="gelss", rcond=-1.0, want=([[1], [1]], [3], 1)),
    *(
        canonical("lstsq", RANK_ONE, TARGETS, 1e-6, driver=driver, fetch=(1, 1, 1), want=SHORTEST)
        for driver in ["gelsy", "gelsd"]
    ),
    canonical("lstsq", floats(2, 4, 3), floats(2, 4, 1), array(1e-6), driver="gelss", fetch=(1, 1)),
    case("lstsq", X=floats(2, 4, 3), Y=floats(1, 4, 1), fetch=SOLVED, refused="the same batch"),
]
