from math import cos, e, sin

from support.harness import array, case, floats, ragged

COUNTS = ragged([[e - 1, e**3 - 1, 7.0]], [0, 0, 1])

CASES = [
    case(
        "add_position_encoding",
        X=ragged([[1.0] * 4] * 3, [0, 1, 1, 3]),
        alpha=0,
        want=[[0, 0, 1, 1], [0, 0, 1, 1], [sin(1), sin(1e-4), cos(1), cos(1e-4)]],
    ),
    case(
        "add_position_encoding",
        X=array([[[1.0, 1.0], [1.0, 1.0]]]),
        beta=100,
        want=[[[1, 101], [1.01, 101]]],
    ),
    case("add_position_encoding", X=floats(2, 3000, 6), alpha=0.5, dynamic="all"),
    case("add_position_encoding", X=ragged(floats(0, 4, dtype="float64"), [0])),
    case("cvm", X=COUNTS, CVM=floats(2, 2), want=ragged([[1, 2, 7]], [0, 0, 1])),
    case("cvm", X=COUNTS, use_cvm=False, want=[[7]]),
    case("cvm", X=floats(3, 2, low=0, dtype="float64"), dynamic="all"),
    case("add_position_encoding", X=floats(1, 2, 3), refused="must be even"),
    case("cvm", X=floats(3, 1), refused="shows and clicks"),
]
