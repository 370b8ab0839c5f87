from support.harness import array, canonical, case, floats

KINKS = array([-1.0, 0.0, 1.0])
ONES = array([1.0, 1.0, 1.0])

# All get numbers inside every function's domain.
FIRST_ORDER = """abs acos asin asinh atan atanh celu clip cos cosh erf exp expm1 gelu hardsigmoid
    hardswish hardtanh leaky_relu log log10 log1p log2 logsigmoid mish pow reciprocal relu relu6
    rsqrt sigmoid sin sinh softplus softsign sqrt square swish tan tanh"""
WITH_OUT = "elu silu"
SECOND_ORDER = "celu cos elu log pow rsqrt sigmoid sin softplus sqrt square tanh"
WITHOUT_CURVATURE = "abs clip leaky_relu relu"


def inside(op_type, count, results=1, dtype="float32"):
    tensors = [floats(2, 3, low=0.1, high=0.9, dtype=dtype, seed=seed) for seed in range(count)]
    return canonical(op_type, *tensors, fetch=(1,) * results)


CASES = [
    *(inside(f"{name}_grad", 2) for name in FIRST_ORDER.split()),
    *(inside(f"{name}_grad", 3) for name in WITH_OUT.split()),
    *(inside(f"{name}_double_grad", 3, results=2) for name in SECOND_ORDER.split()),
    *(inside(f"{name}_double_grad", 2) for name in WITHOUT_CURVATURE.split()),
    *(inside(f"{name}_grad", 2, dtype="float64") for name in ("gelu", "cos", "swish", "relu")),
    *(inside(f"{name}_double_grad", 3, 2, "float64") for name in ("sin", "tanh", "softplus")),
    inside("tanh_grad", 2, dtype="float16"),
    canonical("acosh_grad", floats(4, low=1.1), floats(4)),
    canonical("tanh_grad", array(0.5), array(2.0), want=1.5),
    canonical("gelu_grad", floats(9, low=-9, high=9), floats(9), approximate=True),
    canonical("softplus_grad", array([-200.0, 0.0, 200.0]), ONES, beta=2.0, want=[0, 0.5, 1]),
    canonical("silu_grad", array([-200.0, 0.0, 200.0]), None, ONES, want=[0, 0.5, 1]),
    canonical("pow_grad", KINKS, ONES, y=3.0, want=[3, 0, 3]),
    canonical("pow_double_grad", KINKS, ONES, ONES, y=1.0, fetch=(1, 1), want=([0, 0, 0], ONES)),
    canonical("sin_double_grad", KINKS, None, ONES, fetch=(1, 1), want=[0, 0, 0]),
    canonical("relu_grad", array([0.0, 0.0, 1.0]), ONES, want=[0, 0, 1]),
    canonical("abs_grad", KINKS, ONES, want=[-1, 0, 1]),
    canonical("leaky_relu_grad", KINKS, ONES, negative_slope=0.5, want=[0.5, 1, 1]),
    case(
        "leaky_relu_grad", Out=KINKS, Out_GRAD=ONES, alpha=0.5, release=(1, 8), want=[0.5, 0.5, 1]
    ),
    canonical("clip_grad", KINKS, ONES, -1.0, 1.0, want=[1, 1, 1]),
    case("clip_grad", X=KINKS, Out_GRAD=ONES, min=-1.0, max=1.0, want=[0, 1, 0]),
    case(
        "pow_grad", X=KINKS, Out_GRAD=ONES, FactorTensor=array([2.0]), dynamic=(), want=[-2, 0, 2]
    ),
]
