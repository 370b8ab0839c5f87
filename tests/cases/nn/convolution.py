import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged, weight

IMAGE = floats(2, 4, 7, 6)
FILTER = weight(floats(6, 4, 3, 3))
NINE = array(np.arange(9).reshape(1, 1, 3, 3), "float32")
ONES = weight(np.ones((1, 1, 2, 2), "float32"))
CHANNELS = array([1.0, 5.0, 3.0, 3.0]).reshape(1, 4, 1, 1)


def conv(**attrs):
    return case("conv2d", **{"Input": IMAGE, "Filter": FILTER, "dynamic": (0, 2, 3), **attrs})


def conv64(op_type, input_shape, filter_shape, **attrs):
    x, w = floats(*input_shape, dtype="float64"), floats(*filter_shape, dtype="float64")
    return case(op_type, Input=x, Filter=w, dynamic="all", **attrs)


CASES = [
    conv(Input=NINE, Filter=ONES, want=[[[[8, 12], [20, 24]]]]),
    conv(
        Input=NINE,
        Filter=ONES,
        padding_algorithm="SAME",
        strides=[2, 2],
        want=[[[[8, 7], [13, 8]]]],
    ),
    conv(Input=NINE, Filter=ONES, dilations=[2, 2], want=[[[[16]]]]),
    conv(Input=NINE, Filter=ONES, paddings=[1, 0, 0, 0], strides=[3, 2], want=[[[[1]]]]),
    conv(Input=NINE, Filter=ONES, Bias=weight([100.0]), refused="Paddle would ignore its input"),
    conv(
        Input=NINE,
        Filter=ONES,
        Bias=weight([100.0]),
        use_mkldnn=True,
        release=(1, 8),
        want=[[[[108, 112], [120, 124]]]],
    ),
    conv(strides=[2, 1], paddings=[1, 2], dilations=[1, 2]),
    conv(padding_algorithm="VALID", paddings=[3, 3]),
    conv(padding_algorithm="SAME", dilations=[2, 2], strides=[4, 5]),
    conv(Input=floats(2, 5, 6, 4), data_format="NHWC", dynamic=(0, 1, 2)),
    conv(Input=floats(0, 4, 5, 5)),
    conv(Input=ragged(IMAGE, [0, 0, 2])),
    conv(Filter=floats(6, 2, 2, 3), groups=2, dynamic="all", padding_algorithm="SAME"),
    case("depthwise_conv2d", Input=IMAGE, Filter=weight(floats(8, 1, 3, 3)), groups=4),
    case(
        "conv3d",
        Input=floats(1, 4, 5, 4, 2),
        Filter=weight(floats(3, 2, 2, 3, 1)),
        data_format="NDHWC",
    ),
    conv64("conv2d", (2, 4, 7, 6), (6, 2, 3, 2), groups=2, strides=[2, 1], dilations=[1, 2]),
    conv64("conv2d", (0, 2, 5, 6), (3, 2, 3, 3), padding_algorithm="SAME", strides=[2, 2]),
    conv64("conv3d", (1, 2, 4, 5, 4), (3, 2, 2, 3, 1), paddings=[1, 0, 0, 2, 1, 1]),
    canonical("conv2d", IMAGE, FILTER, strides=[1, 1], paddings=[1, 1], groups=1),
    conv(Filter=weight(floats(6, 4, 3)), refused="Input has rank 4, and Filter has rank 3"),
    conv(strides=[1, 1, 1], refused="strides must have 2 entries"),
    conv(strides=[0, 1], refused="strides must be at least 1"),
    conv(dilations=[1], refused="dilations must have 2 entries"),
    conv(paddings=[1, 1, 1], refused="paddings must have 2 or 4 entries"),
    conv(groups=2, refused="4 channels.*4 in each of 2 groups"),
    conv(Filter=weight(floats(3, 2, 1, 1)), groups=2, refused="3 output channels"),
    conv(dilations=[4, 1], refused="output size is below 1"),
    conv(Filter=weight(floats(6, 4, 3, 3, dtype="float64")), refused="Filter's float64"),
    conv(fuse_relu=False, fuse_eltwise=False, release=(1, 0)),
    conv(fuse_relu=True, refused="'fuse_relu' = True is not supported"),
    conv(padding_algorithm="FULL", refused="'EXPLICIT', 'SAME', 'VALID'"),
    case("maxout", X=CHANNELS, groups=2, want=[[[[5]], [[3]]]]),
    case("maxout", X=floats(2, 3, 2, 6, dtype="float64"), groups=3, axis=-1, dynamic="all"),
    case("maxout", X=floats(0, 6, 2, 2), groups=6, dynamic="all"),
    case(
        "maxout_grad",
        X=CHANNELS,
        Out=array([5.0, 3.0]).reshape(1, 2, 1, 1),
        Out_GRAD=array([10.0, 20.0]).reshape(1, 2, 1, 1),
        groups=2,
        dynamic="all",
        want=np.reshape(array([0.0, 10.0, 20.0, 0.0]), (1, 4, 1, 1)),
    ),
    case("maxout", X=floats(2, 4, 3), groups=2, refused="rank 4, not 3"),
    case("maxout", X=IMAGE, groups=2, axis=2, refused="axis must be 1, -1 or 3"),
    case("maxout", X=IMAGE, groups=0, refused="groups must be at least 1"),
    case("maxout", X=IMAGE, groups=3, refused="4 channels are not divisible"),
    case("maxout", X=ints(1, 4, 2, 2), groups=2, refused="float dtype, not int64"),
    case("maxout", X=IMAGE, refused="the attribute 'groups' is missing"),
    case("maxout_grad", X=IMAGE, Out=IMAGE, Out_GRAD=IMAGE, groups=2, refused="Out must have"),
]
