import numpy as np

from support.harness import array, case, floats, ints, ragged

LOD = [0, 2, 2, 6]
STEPS = ragged([[1.0], [3.0], [2.0], [8.0], [4.0], [6.0]], LOD)
POOLED = {
    "SUM": [4, -1, 20],
    "AVERAGE": [2, -1, 5],
    "SQRT": [4 / 2**0.5, -1, 10],
    "MAX": [3, -1, 8],
    "FIRST": [1, -1, 2],
    "LAST": [3, -1, 6],
}
GRADIENTS = {
    "SUM": [2, 2, 8, 8, 8, 8],
    "AVERAGE": [1, 1, 2, 2, 2, 2],
    "SQRT": [2**0.5, 2**0.5, 4, 4, 4, 4],
    "MAX": [0, 2, 0, 8, 0, 0],
    "FIRST": [2, 0, 8, 0, 0, 0],
    "LAST": [0, 2, 0, 0, 0, 8],
}
AWKWARD = [
    ragged(floats(0, 3), [0]),
    ragged(floats(0, 3), [0, 0, 0]),
    ragged(floats(7, 2, 3, dtype="float64"), [0, 1, 1, 4], [0, 0, 3, 7, 7]),
    ragged(floats(5), [0, 4, 5]),
    ragged(floats(5, 3), [0, 5]),
    ragged(floats(0, 3), [0, 0]),
    ragged([[1.0], [np.inf], [2.0], [-np.inf]], [0, 2, 3, 4]),
]
PAIR = ragged([0.0, np.log(3).item(), 5.0], [0, 2, 2, 3])

CASES = [
    *(
        case("sequence_pool", X=STEPS, pooltype=kind, pad_value=-1, want=np.c_[want].tolist())
        for kind, want in POOLED.items()
    ),
    *(case("sequence_pool", X=x, pooltype=kind, dynamic="all") for kind in POOLED for x in AWKWARD),
    *(
        case(
            "sequence_pool_grad",
            X=ragged([1.0, 3.0, 2.0, 8.0, 4.0, 8.0], LOD),
            Out_GRAD=array([2.0, 7.0, 8.0]),
            pooltype=kind,
            want=ragged(want, LOD),
        )
        for kind, want in GRADIENTS.items()
    ),
    case("sequence_avg_pool", X=STEPS, want=[[2], [0], [5]]),
    case(
        "sequence_avg_pool_grad",
        X=STEPS,
        Out_GRAD=array([[2.0], [7.0], [8.0]]),
        want=ragged([[1], [1], [2], [2], [2], [2]], LOD),
    ),
    case(
        "sequence_avg_pool_grad",
        X=ragged(floats(0, 2, 2, dtype="float64"), [0, 0]),
        Out_GRAD=floats(1, 2, 2, dtype="float64"),
        dynamic="all",
    ),
    case("sequence_softmax", X=PAIR, want=ragged([0.25, 0.75, 1], [0, 2, 2, 3])),
    case("sequence_softmax", X=ragged([[1e4], [-1e4], [1e4]], [0, 3]), want=[[0.5], [0], [0.5]]),
    case(
        "sequence_softmax", X=ragged(floats(6, 1, dtype="float64"), [0, 1, 3], LOD), dynamic="all"
    ),
    case("sequence_softmax", X=ragged(floats(0, 1), [0])),
    case("sequence_softmax", X=ragged(floats(256), [0, 0, 63, 64, 64, 65, 200, 256, 256])),
    *(
        # One extreme sequence, or one NaN, must not touch the others.
        case("sequence_softmax", X=ragged(np.float32([*odd, *floats(45)]), [0, 3, 16, 16, 32, 48]))
        for odd in (
            [88, 88, 88],
            [60, 61, -29],
            [-200, -201, -202],
            [0, -np.inf, 1],
            [0, np.inf, 1],
            [-200, np.nan, 1],
        )
    ),
    case("sequence_softmax", X=ragged(np.float32([-200] * 16 + [np.nan] * 48), [0, 16, 64])),
    case(
        "sequence_softmax_grad",
        X=PAIR,
        Out=array([0.25, 0.75, 1.0]),
        Out_GRAD=array([4.0, 0.0, 9.0]),
        want=ragged([0.75, -0.75, 0], [0, 2, 2, 3]),
    ),
    case("sequence_pool", X=STEPS, pooltype="MEDIAN", refused="'AVERAGE', 'SUM'"),
    case("sequence_pool", X=STEPS, fetch={"Out": 1, "Index": 1}, refused="no output 'Index'"),
    case("sequence_avg_pool", X=floats(4, 2), refused='"lod_level": 1'),
    case("sequence_avg_pool", X=AWKWARD[2], refused="exactly one LoD level, not 2"),
    case("sequence_avg_pool", X=ragged(ints(6, 2), LOD), refused="not on int64"),
    case("sequence_avg_pool_grad", X=STEPS, Out_GRAD=floats(3), refused="Out@GRAD has rank 1"),
    case("sequence_avg_pool_grad", X=STEPS, Out_GRAD=floats(3, 2), refused="trailing dims"),
    case("sequence_avg_pool_grad", X=STEPS, refused="the input 'Out@GRAD' is missing"),
    case("sequence_softmax", X=floats(4, 1), refused="has none"),
    case("sequence_softmax", X=ragged(floats(6, 2), LOD), refused="width 1"),
]
