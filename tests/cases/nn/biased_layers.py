from support.harness import ByConverter, array, canonical, case, floats, weight

X, W, B = array([[1.0, 2.0]]), array([[1.0, 2.0], [3.0, 4.0]]), array([10.0, 20.0])

CASES = [
    canonical("linear_v2", X, weight(W), weight(B), transpose_weight=False, want=[[17, 30]]),
    canonical("linear_v2", X, weight(W), weight(B), transpose_weight=True, want=[[15, 31]]),
    canonical("linear_v2", X[0], weight(W), weight([1.0]), dynamic=(), want=[8, 11]),
    canonical("linear_v2", floats(2, 3, 4), weight(floats(4, 5)), weight(floats(5))),
    canonical("linear_v2", X, B, B, refused=ByConverter("the weight must have rank 2")),
    case("linear_v2", input=X, weight=weight(W), bias=weight(B), want=[[17, 30]]),
    canonical(
        "depthwise_conv2d_bias",
        X.reshape(1, 2, 1, 1),
        weight(array([3.0, 4.0]).reshape(2, 1, 1, 1)),
        weight(B),
        groups=2,
        want=[[[[13]], [[28]]]],
    ),
    case(
        "depthwise_conv2d_bias",
        input=floats(2, 5, 5, 2),
        filter=weight(floats(4, 1, 3, 3)),
        groups=2,
        strides=[2, 1],
        padding_algorithm="SAME",
        data_format="NHWC",
    ),
    case(
        "depthwise_conv3d_bias",
        input=floats(2, 2, 4, 4, 4),
        filter=weight(floats(2, 1, 2, 2, 2)),
        bias=weight(B),
        groups=2,
        paddings=[1, 0, 1],
        dilations=[1, 2, 1],
        data_format="NCDHW",
    ),
]

UNRECORDED = dict.fromkeys(
    ["depthwise_conv2d_bias", "depthwise_conv3d_bias"], "Paddle has no CPU kernel"
)
