import numpy as np

from support.harness import array, canonical, case, floats, from_runtime, ints, ragged

CUBE = floats(3, 4, 5)
TIED = array([1.0, 3.0, 3.0, 1.0, 2.0])
WITH_NAN = array([1.0, np.nan, 3.0, 3.0, 2.0])
EVEN = array([[2.0, 1.0, 4.0, 3.0], [1.0, np.nan, 2.0, np.nan]])
BOTH = (1, 1)
GAPS = array([[np.nan, 1, 4, 2, 3], [np.nan] * 5, [np.nan, np.inf, np.inf, np.nan, 0]])

CASES = [
    case("arg_max", X=TIED, axis=0, want=np.int64(1)),
    case("arg_min", X=TIED, axis=-1, dtype=2, release=(2, 4), want=np.int32(0)),
    case("arg_max", X=CUBE, axis=1, keepdims=True, dtype=-1, dynamic="all"),
    case("arg_max", X=TIED[None], axis=0, flatten=True, keepdims=True, want=[[1]]),
    case("arg_max", X=TIED[None], axis=0, flatten=True, keepdims=True, release=(2, 4), want=[1]),
    canonical("argmin", ints(3, 4, 2), np.int64(-2)),
    canonical("argmax", CUBE, np.int64(2), keepdims=True),
    canonical("argmax", floats(), 0, want=0),
    canonical("argmax", floats(0, 3), -1),
    case("top_k", X=TIED, k=3, want=([3, 3, 2], [1, 2, 4])),
    case("top_k", X=ragged(floats(3, 4), [0, 1, 3]), K=array([2], "int32"), dynamic=()),
    case("top_k_v2", X=CUBE, k=2, axis=0, largest=False, dynamic="all"),
    canonical("topk", ints(0, 4), 2, fetch=BOTH),
    canonical("topk", floats(), 1, fetch=BOTH),
    case("top_k", X=TIED, k=6, refused="k is 6, and the axis has 5"),
    case("argsort", X=WITH_NAN, want=([1, 2, 3, 3, np.nan], [0, 4, 2, 3, 1])),
    from_runtime(
        (1, 32),
        case("argsort", X=WITH_NAN, descending=True, want=([np.nan, 3, 3, 2, 1], [1, 2, 3, 4, 0])),
    ),
    case("argsort", X=ragged(ints(3, 4), [0, 1, 3]), axis=0, dynamic="all"),
    case("kthvalue", X=TIED, k=2, want=(1, 3)),
    case("kthvalue", X=CUBE, k=3, axis=1, keepdim=True, dynamic="all"),
    case("kthvalue", X=floats(), k=1),
    case("kthvalue", X=TIED, k=0, refused="at least 1"),
    case("mode", X=TIED, want=(1, 3)),
    case("mode", X=ints(9, 3, 2, low=-1, high=3), axis=0, keepdim=True),
    case("mode", X=ints(4, 7, 2, high=3, dtype="float64"), axis=1, dynamic="all"),
    canonical("median", EVEN, axis=[1], keepdim=False, want=[2.5, np.nan]),
    canonical(
        "median", EVEN, axis=[-1], mode="min", fetch=BOTH, want=([[2], [np.nan]], [[0], [1]])
    ),
    canonical("median", CUBE, axis=[0, 2], dynamic="all"),
    canonical("median", CUBE, mode="min", keepdim=False, fetch=BOTH),
    canonical("searchsorted", array([1.0, 2.0, 2.0]), array([2, np.nan, -np.inf]), want=[1, 3, 3]),
    canonical("searchsorted", array([1, 2, 2]), array([[2.0], [0.5]]), right=True, want=[[3], [0]]),
    canonical("searchsorted", floats(0), floats(2), want=[0, 0]),
    *(
        case(
            "searchsorted",
            SortedSequence=np.sort(ints(2, length)),
            Values=ints(2, 30, low=-1, high=11),
            out_int32=True,
            dynamic="all",
        )
        for length in (1, 6, 8, 13)
    ),
    canonical("searchsorted", floats(2, 3), floats(3, 3), refused="must agree"),
    canonical("argsort", floats(0, 2), axis=0, fetch=(1, 1)),
    canonical("nanmedian", GAPS, axis=[1], want=[[2.5], [np.nan], [np.inf]]),
    canonical(
        "nanmedian",
        GAPS,
        axis=[-1],
        keepdim=False,
        mode="min",
        fetch=(1, 1),
        want=([2, np.nan, np.inf], [3, -1, 1]),
    ),
    canonical("nanmedian", GAPS, keepdim=False, dynamic="all", want=3),
    canonical("nanmedian", floats(2, 3, 4, dtype="float64"), axis=[2, 0], mode="min", fetch=(1, 1)),
    canonical("nanmedian", array([-1, -4, -8, 0]), want=[-2]),
    case("nanmedian", X=GAPS, keepdim=False, fetch={"Out": 1}, release=(2, 4), want=[3]),
    canonical("nanmedian", array(3.0), want=3),
    canonical("nanmedian", floats(0, 3), axis=[1]),
]
