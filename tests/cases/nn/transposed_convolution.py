import numpy as np

from support.harness import array, canonical, case, floats, weight

IMAGE = floats(2, 4, 3, 4)
FILTER = weight(floats(4, 3, 3, 2))
GEOMETRIES = [
    {"strides": [2, 3], "paddings": [1, 0]},
    {"strides": [2, 1], "paddings": [0, 1, 2, 1], "dilations": [2, 2], "groups": 2},
    {"strides": [2, 3], "padding_algorithm": "SAME", "dilations": [2, 2]},
    {"strides": [3, 2], "paddings": [1, 1], "padding_algorithm": "VALID", "data_format": "NHWC"},
]


def transposed(op_type="conv2d_transpose", **attrs):
    return case(op_type, **{"Input": IMAGE, "Filter": FILTER, "dynamic": "all", **attrs})


def of_dtype(dtype, **attrs):
    x, w = floats(2, 4, 3, 4, dtype=dtype), floats(4, 3, 3, 2, dtype=dtype)
    return transposed(Input=x, Filter=w, **attrs)


def gradient(dtype, out_shape, op_type="conv2d_grad", batch=2, **attrs):
    return case(
        op_type,
        Input=floats(batch, 4, 8, 4, dtype=dtype),
        Filter=floats(4, 4 // attrs.get("groups", 1), 3, 2, dtype=dtype),
        Output_GRAD=floats(batch, *out_shape, dtype=dtype),
        release=(1, 8),
        dynamic="all",
        **attrs,
    )


OUTPUT_SHAPES = [(4, 4, 1), (4, 3, 5), (4, 4, 2), (1, 4, 4)]

CASES = [
    transposed(
        Input=array([[[[1.0, 2.0]]]]),
        Filter=weight([[[[1.0, 10.0, 100.0]]]]),
        strides=[1, 2],
        want=[[[[1, 10, 102, 20, 200]]]],
    ),
    *(of_dtype(dtype, **geometry) for dtype in ("float32", "float64") for geometry in GEOMETRIES),
    transposed(strides=[2, 3], paddings=[1, 0], output_padding=[1, 2]),
    of_dtype("float64", strides=[2, 3], paddings=[1, 0], output_padding=[1, 2]),
    transposed(strides=[2, 3], output_size=[8, 12]),
    transposed(Input=floats(0, 4, 2, 2), strides=[2, 2]),
    transposed(Bias=weight(floats(3)), release=(1, 8), refused="would ignore"),
    transposed(Bias=weight(floats(3)), use_mkldnn=True, is_test=True, release=(1, 8)),
    transposed("depthwise_conv2d_transpose", Filter=weight(floats(4, 1, 2, 2)), groups=4),
    transposed(
        "conv3d_transpose",
        Input=floats(1, 2, 3, 2, 2),
        Filter=weight(floats(2, 3, 2, 3, 1)),
        strides=[2, 2, 1],
        output_padding=[1, 0, 0],
        data_format="NHWC",
    ),
    canonical("conv2d_transpose", IMAGE, FILTER, array([7, 9]), strides=[2, 2], dynamic=(2, 3)),
    transposed(strides=[2, 2], output_size=[9, 8], refused="less than a stride"),
    transposed(output_padding=[1], refused="output_padding must have 2 entries"),
    transposed(Input=floats(1, 3, 2, 2), refused="Input has 3 channels, and Filter 4"),
    transposed(paddings=[3, 3], refused="output size is below 1"),
    *(
        gradient(dtype, shape, **geometry)
        for dtype in ("float32", "float64")
        for shape, geometry in zip(OUTPUT_SHAPES, GEOMETRIES, strict=True)
    ),
    gradient("float32", (4, 6, 3), "depthwise_conv2d_grad", groups=4),
    gradient("float32", (4, 6, 3), batch=0),
    case(
        "conv2d_grad",
        Input=array([[[[1.0, 2.0, 3.0]]]]),
        Filter=weight([[[[5.0, 7.0]]]]),
        Output_GRAD=np.ones((1, 1, 1, 2), "float32"),
        release=(1, 8),
        want=([[[[5, 12, 7]]]], [[[[3, 5]]]]),
    ),
    gradient("float32", (4, 6, 4), refused="Output@GRAD must have Output's shape"),
]
