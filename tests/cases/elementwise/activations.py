import numpy as np

from support.harness import array, canonical, case, floats, ragged, weight

ACTIVATIONS = """relu relu6 brelu leaky_relu rrelu thresholded_relu elu selu celu gelu silu swish
    hard_sigmoid hard_swish softplus soft_relu logsigmoid mish softsign stanh tanh_shrink
    hard_shrink softshrink softmax log_softmax dropout"""
SAMPLE = np.concatenate([[0, 0.5, -0.5, 1, 120, -120], floats(30, low=-7, high=7)])
STEPS = array([-2.0, -0.5, 0.5, 2.0])
MINUS_ONES = -np.ones((1, 2, 2), "float32")
SLOPES = weight([2.0, 3.0])

CASES = [
    *(
        case(name, X=ragged(SAMPLE.astype(dtype), [0, len(SAMPLE)]))
        for name in ACTIVATIONS.split()
        for dtype in ("float32", "float64")
    ),
    case("relu", X=array([-1, 2**40]), want=[0, 2**40]),
    case("gelu", X=floats(5, dtype="float16"), approximate=True),
    case("gelu", X=floats(2, 5), approximate=True),
    case("elu", X=array([1, 2]), refused="float dtype, not int64"),
    case("hard_shrink", X=STEPS, want=[-2, 0, 0, 2]),
    canonical("hardshrink", STEPS, want=STEPS),
    case("softshrink", X=STEPS, **{"lambda": 1.0}, want=[-1, 0, 0, 1]),
    case("hard_swish", X=STEPS, threshold=2.0, scale=4.0, offset=1.0, want=[0, -1 / 16, 3 / 16, 1]),
    case("swish", X=STEPS, beta=2.0),
    case("softplus", X=array([0.5, 1]), beta=2.0, threshold=1.0, want=[0.6566308, 1]),
    case("mish", X=array([1.0]), threshold=0.7, want=[0.7615942]),
    case("celu", X=array([-1.0, 1]), alpha=-2.0, want=[-1.2974424, 1]),
    case("leaky_relu", X=STEPS, alpha=2.0, want=[-4, -1, 0.5, 2]),
    case("leaky_relu", X=STEPS, alpha=2.0, release=(1, 8), refused="from Paddle 2.0 onwards"),
    case("rrelu", X=STEPS, is_test=False, refused="evaluation mode"),
    case(
        "softplus",
        X=STEPS,
        fuse_activation_type="",
        fuse_activation_alpha=0.0,
        fuse_activation_beta=0.0,
        fuse_activation_scale=1.0,
        release=(2, 3),
    ),
    case("softplus", X=STEPS, fuse_activation_type="tanh", refused="'tanh' is not supported"),
    canonical("thresholded_relu", STEPS, threshold=0.5, value=5.0, want=[5, 5, 5, 2]),
    case("prelu", X=array(-1.0), Alpha=weight([2.0]), want=-2),
    case("prelu", X=MINUS_ONES, Alpha=SLOPES, mode="channel", want=[[[-2, -2], [-3, -3]]]),
    canonical(
        "prelu", MINUS_ONES, SLOPES, mode="channel", data_format="NHWC", want=[[[-2, -3]] * 2]
    ),
    case("prelu", X=floats(3, 2, 2, dtype="float64"), Alpha=weight(floats(2, 2)), mode="element"),
    canonical("swiglu", array([[1.0, 2, 3, 4]]), dynamic="all", want=[[2.1931758, 7.046376]]),
    canonical("swiglu", STEPS, floats(4)),
    case("softmax", X=array(3.0), want=1),
    case("softmax", X=array([[0, 1], [-np.inf, 1]]), axis=0, want=[[1, 0.5], [0, 0.5]]),
    case("log_softmax", X=floats(0, 3)),
    case("softmax", X=STEPS, axis=1, refused="out of range"),
    case("dropout", X=STEPS, dropout_prob=0.75, want=STEPS / 4),
    canonical("dropout", STEPS, None, weight([0.75]), mode="upscale_in_train", want=STEPS),
    case("dropout_nd", X=array([2.0]), dropout_prob=0.25, axis=[0], is_test=True, want=[1.5]),
]
