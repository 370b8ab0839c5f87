import numpy as np

from support.harness import array, canonical, case, floats, weight

HALF = 0.5**0.5
SPREAD = np.diag(array([3.0, -1.0, 1e-8]))

CASES = [
    case(
        "eigh",
        X=array([[2.0, np.nan], [1.0, 2.0]]),
        want=([1, 3], [[HALF, HALF], [-HALF, HALF]]),
    ),
    case("eigh", X=floats(2, 5, 5, dtype="float64"), UPLO="U", dynamic="all"),
    case("eigh", X=floats(1, 1)),
    case("eigh", X=floats(0, 3, 3)),
    case("eigh", X=floats(2, 3), refused="must be square"),
    case("eigh", X=array([[1]]), refused="float32 or float64"),
    case("eigvalsh", X=floats(2, 4, 4), UPLO="U", is_test=True),
    case("svd", X=array([[0.0, -2.0], [1.0, 0.0]]), want=([[-1, 0], [0, 1]], [2, 1])),
    *(
        case("svd", X=floats(2, *sizes, dtype="float64"), full_matrices=full, dynamic="all")
        for sizes in [(6, 3), (2, 5)]
        for full in [False, True]
    ),
    case("svd", X=floats(3, 1)),
    case("svd", X=weight(floats(3, 4))),
    case("svd", X=floats(0, 3, 2)),
    canonical("svdvals", SPREAD, want=[3, 1, 1e-8]),
    case("matrix_rank", X=SPREAD, use_default_tol=True, want=np.int32(2)),
    case("matrix_rank", X=SPREAD, use_default_tol=False, tol=1.0, release=(2, 4), want=[1]),
    case(
        "matrix_rank",
        X=SPREAD,
        TolTensor=array([0.0, 0.5, 2.0]),
        use_default_tol=False,
        hermitian=True,
        want=[3, 2, 1],
    ),
    canonical("matrix_rank", SPREAD * 0, tol=-1.0, use_default_tol=False, want=np.int64(0)),
    canonical("matrix_rank", floats(2, 0, 3), want=[0, 0], dynamic="all"),
    canonical("matrix_rank_atol_rtol", SPREAD, array([0.0, 1e-20]), want=[2, 3]),
    canonical("matrix_rank_atol_rtol", SPREAD, array(0.0), array([0.0, 0.5]), want=[3, 1]),
]
