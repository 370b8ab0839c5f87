import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged, weight

CUBE = floats(3, 4, 5)
SQUARE = array([[1.0, 2.0], [3.0, 5.0]])
FLAGS = array([[True, False], [True, True]])
STEPS = ragged(SQUARE, [0, 0, 2])
NO_ROWS = floats(0, 2)
ODD = array([[1.0, np.nan, 3.0], [np.inf, -np.inf, 0.0]])

CASES = [
    *(
        case(f"reduce_{name}", X=x, dim=dim, keep_dim=keep_dim, dynamic="all")
        for name in ("sum", "mean", "prod", "max", "min", "amax", "amin")
        for x, dim, keep_dim in (
            (CUBE, [0, -1], True),
            (floats(2, 3, dtype="float64"), [], False),
            (ints(3, 4, low=-5), [1], False),
            (floats(), [], True),
        )
    ),
    case("reduce_sum", X=SQUARE, want=[4, 7]),
    case("reduce_sum", X=SQUARE, dim=[1], reduce_all=True, want=np.float32(11)),
    case("reduce_sum", X=SQUARE, reduce_all=True, release=(2, 4), want=[11]),
    case("reduce_sum", X=STEPS, dim=[-1], want=ragged([3.0, 8.0], [0, 0, 2])),
    case("reduce_sum", X=STEPS, dim=[0]),
    case("reduce_sum", X=array([0.9, 1.9]), in_dtype=5, out_dtype=2, want=np.int32(1)),
    case("reduce_sum", X=array([1, 2], "int32"), release=(1, 8), want=array([3], "int32")),
    canonical("sum", array([1, 2], "int32"), want=np.int64(3)),
    canonical("sum", FLAGS, weight([1]), want=array([1, 2])),
    canonical("sum", array([2**60 + 1, -7, 2**55]), want=2**60 + 2**55 - 6),
    canonical("sum", NO_ROWS, [0], want=[0, 0]),
    canonical("sum", CUBE, array([-1]), dynamic=()),
    canonical("sum", floats(3, 4, dtype="float16"), [1]),
    canonical("mean", ints(3, 4, 2), array([0, 2]), keepdim=True, dynamic=()),
    canonical("mean", array([-1, -2]), want=-1),
    canonical("mean", NO_ROWS, [0], want=[np.nan, np.nan]),
    canonical("mean", FLAGS, [1], want=[True, True]),
    canonical("mean", np.full(3000, 100, "float16"), want=100),
    case("mean", X=SQUARE, release=(1, 8), want=[2.75]),
    canonical("prod", array([3**19, 3**19]), want=3**38),
    canonical("prod", ints(0, 2), [0], keepdim=True, want=[[1, 1]]),
    canonical("prod", SQUARE, [0], reduce_all=True, want=30),
    canonical("max", ODD, [1], want=[np.nan, np.inf]),
    canonical("min", ODD, [1], want=[np.nan, -np.inf]),
    canonical("max", array([2**60 + 1, 2**60]), want=2**60 + 1),
    canonical("min", FLAGS, [1], want=[False, True]),
    case("logsumexp", X=CUBE * 500, axis=[0, -1], keepdim=True, dynamic="all"),
    case("logsumexp", X=floats(2, 3, dtype="float64"), reduce_all=True),
    canonical("logsumexp", array([[0, 0], [np.inf, 1]]), axis=[1], want=[np.log(2), np.nan]),
    case("reduce_all", X=FLAGS, dim=[1], want=[False, True]),
    case("reduce_any", X=~FLAGS, dim=[1], keep_dim=True, want=[[True], [False]]),
    canonical("all", array([0.5, 2.0]), want=True),
    canonical("all", NO_ROWS > 0, axis=[0], want=[True, True]),
    canonical("any", NO_ROWS > 0, want=False),
    case("reduce_sum", X=SQUARE, dim=[2], refused="axis 2 is out of range"),
    case("reduce_max", X=SQUARE, out_dtype=6, refused="out_dtype = 6"),
    canonical("mean", floats(2, 0), axis=[1], dynamic="all", want=[np.nan, np.nan]),
    canonical("max", floats(2, 0), [1], refused="the axis is empty"),
    canonical("max", floats(2, 0), [1], allow_empty=True, dynamic="all", want=[-np.inf] * 2),
    canonical("sum", array([100, 100, 100], "int8"), want=array(44, "int8")),
    canonical("sum", array([200, 100], "uint8"), want=array(44, "uint8")),
    canonical("sum", array([30000, 30000], "int16"), want=array(-5536, "int16")),
    canonical("sum", array([2**31 - 1, 2], "int32"), dtype="int32", want=1 - 2**31),
    canonical("prod", array([[65537, 65537]], "int32"), [1], dynamic="all", want=[131073]),
]
