import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged, weight

NAN, INF = np.nan, np.inf
X, Y = floats(2, 3, 4), floats(4, seed=1)
DIVIDENDS, DIVISORS = array([-7, 7, -6, 2**62 + 1]), array([2, -2, 2, 2])
LEFT, RIGHT = array([NAN, 1, 3]), array([1, NAN, 2])
SQUARE = array([[1, 2], [3, 4]])
FLAGS = array([True, True, False]), array([True, False, False])

CASES = [
    *(
        case(f"elementwise_{name}", X=floats(2, 3, dtype=dtype, low=0.5), Y=Y[:3].astype(dtype))
        for name in ("add", "sub", "mul", "div", "pow", "max", "min", "mod", "floordiv")
        for dtype in ("float16", "float32", "float64")
    ),
    case("elementwise_add", X=SQUARE, Y=array([10, 20]), axis=0, want=[[11, 12], [23, 24]]),
    case("elementwise_sub", X=array([10, 20]), Y=SQUARE, axis=0, want=[[9, 8], [17, 16]]),
    case("elementwise_mul", X=SQUARE, Y=array([[1], [0]]), axis=0, want=[[1, 2], [0, 0]]),
    case("elementwise_mul", X=X, Y=floats(3, 4, 1), axis=1, refused="do not fit at axis 1"),
    case("elementwise_add", X=ragged(X, [0, 0, 2]), Y=floats(4, 1), axis=2),
    case("elementwise_add", X=X, Y=ints(4), refused="float32 and int64"),
    canonical("add", X, Y.astype("float64")),
    canonical("add", array([1], "int32"), np.int64(2), want=array([3], "int32")),
    canonical("multiply", *FLAGS, want=[True, False, False]),
    case("elementwise_div", X=DIVIDENDS, Y=DIVISORS, want=[-3, -3, -3, 2**61]),
    canonical("floor_divide", DIVIDENDS, DIVISORS, want=[-4, -4, -3, 2**61]),
    canonical("floor_divide", DIVIDENDS, DIVISORS, release=(1, 8), want=[-3, -3, -3, 2**61]),
    canonical("floor_divide", array([1.0, -1, 1]), array([0.1, INF, 0]), want=[9, -1, INF]),
    canonical("remainder", DIVIDENDS, DIVISORS, want=[1, -1, 0, 1]),
    canonical("remainder", DIVIDENDS, DIVISORS, release=(1, 8), want=[-1, 1, 0, 1]),
    canonical("remainder", array([-7.5, 7]), array([2.0, -2]), release=(1, 8), want=[0.5, -1]),
    canonical("maximum", LEFT, RIGHT, want=[NAN, NAN, 3]),
    canonical("minimum", array([2**31, -(2**40)]), array([1]), want=[1, -(2**40)]),
    case("elementwise_max", X=LEFT, Y=RIGHT, want=[1, NAN, 3]),
    case("elementwise_fmax", X=LEFT, Y=RIGHT, want=[1, 1, 3]),
    case("elementwise_fmin", X=LEFT, Y=RIGHT, want=[1, 1, 2]),
    case("elementwise_heaviside", X=array([NAN, 0, -1, 2]), Y=array([7.0]), want=[0, 7, 0, 1]),
    canonical("copysign", array([-2.0]), array([0.0, -0.0, -INF, 1]), want=[2, -2, -2, 2]),
    canonical("copysign", array([2, -3]), array([-1, 0]), want=[-2, 3]),
    canonical("elementwise_pow", array([2, -1, -2]), array([-1, -1, 3]), want=[0, -1, -8]),
    canonical("pow", array([3]), y=39, want=[3**39]),
    case("pow", X=array([2, -3]), factor=2.5, want=[4, 9]),
    case("pow", X=array([4.0]), FactorTensor=array([-0.5]), dynamic=(), want=[0.5]),
    case(
        "atan2",
        X1=array([INF, -INF, 0, -0.0, 0, 1]),
        X2=array([INF, -INF, -0.0, -1, 0, 0]),
        want=np.pi * array([0.25, -0.75, 1, -1, 0, 0.5]),
    ),
    canonical("atan2", ints(9, low=-5), ints(9, low=-5, seed=1)),
    case("lerp", X=array([1.0, 2]), Y=array([5.0]), Weight=array(0.25), want=[2, 2.75]),
    case("sum", X=[ragged(X, [0, 2]), X, X]),
    canonical("add_n", [SQUARE, SQUARE], want=[[2, 4], [6, 8]]),
    case("scale", X=array([3]), scale=1.5, bias=2.7, bias_after_scale=False, want=[5]),
    case("scale", X=array([2**60 + 1]), bias=1.0, want=[2**60 + 2]),
    case("scale", X=X.astype("float64"), ScaleTensor=array([2.5]), bias=1.0, dynamic=()),
    case("increment", X=array([1]), step=1.7, want=[2]),
    case("clip", X=array([NAN, INF, -3]), min=-1.0, want=[NAN, INF, -1]),
    case("clip", X=X.astype("float64"), Min=array([0.0]), max=1.0, dynamic=()),
    case("clip", X=array([-3, 2**40]), min=-1.5, max=3.4e38, want=[-1, 2**40]),
    case("clip", X=X, min=1.0, max=0.0, refused="is above max"),
    case("where", Condition=X > 0, X=X, Y=Y),
    canonical("where", FLAGS[1], *FLAGS),
    canonical("trunc_divide", array([7.0, -7.0, 1.0]), array([2.0, 2.0, 0.1]), want=[3, -3, 10]),
    canonical("trunc_divide", array([7, -7]), array([-2]), want=[-3, 3]),
    case("minus", X=array([3.0, 1.0]), Y=array([1.0, 2.0]), want=[2, -1]),
    case("minus", X=array([3.0, 1.0]), Y=array([1.0]), refused="Y must have the shape"),
    canonical("scale", array([1.0], "float64"), 1 + 1e-9, want=[1 + 1e-9]),
    canonical("divide", array([1.0], "float64"), weight([1 + 1e-9], "float64"), want=[1 - 1e-9]),
]
