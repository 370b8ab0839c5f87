import numpy as np

from support.harness import array, canonical, case, floats, ints

COUNTS = array([-1, 0, 1, 7, 8, 31, 32, 62, 63, 64])


def extremes(dtype):
    return array([np.iinfo(dtype).min, -5, 3, np.iinfo(dtype).max]).astype(dtype)[:, None]


CASES = [
    *(
        case(f"bitwise_{name}", X=ints(4, 3, high=3, dtype=dtype), Y=ints(3, dtype=dtype))
        for name in ("and", "or", "xor")
        for dtype in ("bool", "int8", "int64")
    ),
    *(
        canonical(f"bitwise_{way}_shift", extremes(dtype), COUNTS.astype(dtype), is_arithmetic=kind)
        for way, kind in (("left", True), ("right", True), ("right", False))
        for dtype in ("uint8", "int8", "int32", "int64")
    ),
    case("bitwise_not", X=array([0, 5], "uint8"), want=[255, 250]),
    case("bitwise_not", X=array([0, -5]), want=[-1, 4]),
    case("bitwise_not", X=array([True]), want=[False]),
    case("bitwise_not", X=floats(2), refused="integers or booleans"),
]
