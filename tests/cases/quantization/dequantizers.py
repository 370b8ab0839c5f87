import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged, weight

CODES = np.int8([[-128, -1], [0, 127]])

CASES = [
    case(
        "dequantize_abs_max",
        X=ragged(CODES, [0, 2]),
        Scale=array([2.0]),
        max_range=4.0,
        want=ragged([[-64, -0.5], [0, 63.5]], [0, 2]),
    ),
    canonical("dequantize_abs_max", np.int8(-3), weight([0.5]), max_range=127.0),
    case("dequantize_abs_max", X=ints(2), Scale=floats(1), max_range=1.0, refused="int8"),
    case(
        "dequantize_log",
        X=CODES,
        Dict=weight(np.arange(1, 129), "float32"),
        want=[[-1, -128], [1, 128]],
    ),
    canonical("dequantize_log", ints(2, 3, 2, low=-128, high=128, dtype="int8"), floats(128)),
]
