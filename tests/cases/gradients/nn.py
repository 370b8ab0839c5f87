import numpy as np

from support.harness import array, canonical, floats

IMAGE = floats(2, 3, 5, 4)
PER_CHANNEL = [floats(3, low=0.5, seed=seed) for seed in range(4)]
FILTER = floats(3, 1, 2, 2)
CONVOLVED = floats(2, 3, 4, 3)


def average(out_sizes, kernel, **attrs):
    grad = floats(2, 3, *out_sizes)
    return canonical(
        "pool2d_grad", IMAGE, grad, grad, kernel, pooling_type="avg", dynamic="all", **attrs
    )


def batch_norm(**attrs):
    tensors = IMAGE, *PER_CHANNEL, None, None, None, floats(2, 3, 5, 4, seed=1)
    return canonical("batch_norm_grad", *tensors, fetch=(1, 1, 1), **attrs)


CASES = [
    average((3, 2), [3, 3], strides=[2, 2], paddings=[1, 1]),
    average((2, 2), [3, 3], strides=[2, 2], ceil_mode=True, exclusive=False),
    average((3, 3), [3, 3], adaptive=True),
    average((1, 1), [1, 1], global_pooling=True),
    canonical(
        "pool2d_grad",
        array([[[[1.0, 2.0, 2.0, 0.0]]]]),
        array([[[[2.0, 2.0, 2.0]]]]),
        array([[[[1.0, 2.0, 4.0]]]]),
        [1, 2],
        pooling_type="max",
        dynamic="all",
        want=[[[[0, 3, 4, 0]]]],
    ),
    canonical("pool2d_double_grad", None, IMAGE, [2, 2], pooling_type="avg"),
    canonical("pool2d_double_grad", None, IMAGE, [2, 2], pooling_type="max", refused="average"),
    canonical("depthwise_conv2d_grad", IMAGE, FILTER, CONVOLVED, groups=3, fetch=(1, 1)),
    canonical("conv2d_grad_grad", IMAGE, FILTER, CONVOLVED, IMAGE, None, groups=3, fetch=(1, 1, 1)),
    canonical("dropout_grad", None, array([4.0]), 0.25, want=[3]),
    canonical("layer_norm_grad", IMAGE, None, None, None, None, np.flip(IMAGE).copy()),
    canonical(
        "layer_norm_grad",
        *(IMAGE, floats(20), floats(20), None, None, floats(2, 3, 5, 4, seed=1)),
        begin_norm_axis=2,
        fetch=(1, 1, 1),
    ),
    batch_norm(),
    batch_norm(is_test=False, refused="statistics of a batch"),
]
