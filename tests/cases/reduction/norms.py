import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ragged

CUBE = floats(3, 4, 5)
ROWS = array([[3.0, -4.0], [0.0, 0.5]])

CASES = [
    *(
        case("p_norm", X=ROWS, porder=order, epsilon=3.0, want=want)
        for order, want in (
            (0, [2, 1]),
            (1, [7, 0.5]),
            (2, [5, 0.5]),
            (-1, [12 / 7, 0]),
            (np.inf, [4, 0.5]),
            (-np.inf, [3, 0]),
        )
    ),
    case("p_norm", X=floats(3, 2, dtype="float64"), porder=2.5, asvector=True, keepdim=True),
    case("p_norm", X=floats(0, 3), axis=1, release=(1, 8)),
    case("frobenius_norm", X=CUBE, dim=[1, 2], keep_dim=True, dynamic="all"),
    case("frobenius_norm", X=ragged(ROWS, [0, 2]), dim=[1], want=ragged([5, 0.5], [0, 2])),
    case("p_norm", X=ROWS[0], release=(2, 4), want=[5]),
    canonical("frobenius_norm", CUBE, [0], reduce_all=True),
    case("dist", X=ROWS, Y=array([0.0, 0.5]), p=1.0, release=(2, 4), want=[7.5]),
    case("norm", X=ROWS, axis=1, epsilon=11.0, want=[[0.5, -2 / 3], [0, 0.5 / 11.25**0.5]]),
    case("renorm", X=ROWS, p=2.0, axis=0, max_norm=1.0, want=[[0.6, -0.8], [0, 0.5]]),
    case("renorm", X=array([3.0, 0.0, -0.5]), p=3.0, axis=-1, max_norm=1.0, want=[1, 0, -0.5]),
    case("renorm", X=CUBE, p=0.0, axis=1, max_norm=1.0, refused=ByConverter("p must be above 0")),
    case("cos_sim", X=ragged(ROWS, [0, 2]), Y=array([[0.0, 2.0]]), want=[[-0.8], [1]]),
    case("cos_sim", X=CUBE, Y=floats(3, 4, 5, seed=1), dynamic="all"),
    case("l1_norm", X=array([[3.0, -4.0]]), want=7),
    case("l1_norm", X=array([[3.0, -4.0]]), release=(1, 8), want=[7]),
    canonical("l1_norm", floats(0, 2), want=0),
    case("squared_l2_norm", X=array([[3.0, -4.0]]), want=[25]),
    canonical("squared_l2_norm", array(3.0, "float64"), want=[9]),
    canonical("squared_l2_norm", floats(0, 2), want=[0]),
    case("clip_by_norm", X=array([[3.0], [-4.0]]), max_norm=1.0, want=[[0.6], [-0.8]]),
    canonical("clip_by_norm", array([3.0, -4.0]), max_norm=6.0, want=[3, -4]),
    canonical("clip_by_norm", array([0.0, 0.0]), max_norm=1.0, want=[0, 0]),
    canonical("clip_by_norm", floats(2), max_norm=0.0, refused="above 0"),
]
