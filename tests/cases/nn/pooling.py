import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ints, ragged, weight

IMAGE = floats(2, 3, 7, 8)
DOUBLE = floats(2, 2, 7, 5, dtype="float64")
VOLUME = floats(1, 2, 5, 6, 4)
ROW = array([[[[1.0, 2.0, 3.0, 4.0, 5.0]]]])
TIES = ints(2, 2, 7, 6, high=3).astype("float32")
LOWEST = np.finfo("float32").min


def pool(kind, ksize, x=IMAGE, **attrs):
    op_type = "pool3d" if len(ksize) == 3 else "pool2d"
    return case(op_type, X=x, pooling_type=kind, ksize=ksize, **{"dynamic": "all", **attrs})


def row_pool(kind, size, stride, pad, want, **attrs):
    geometry = {"strides": [1, stride], "paddings": [0, pad]}
    return pool(kind, [1, size], ROW, **geometry, want=[[[want]]], **attrs)


def with_index(ksize, x=TIES, **attrs):
    return case(f"max_pool{len(ksize)}d_with_index", X=x, ksize=ksize, dynamic="all", **attrs)


def lp_pool(norm_type, x, **attrs):
    geometry = {"kernel_size": [2, 3], "strides": [2, 2], "paddings": [0, 1], **attrs}
    return canonical("lp_pool2d", x, norm_type=norm_type, pooling_type="lp", **geometry)


GEOMETRIES = [
    {"ksize": [3, 3], "strides": [2, 2], "paddings": [1, 1]},
    {"ksize": [3, 3], "strides": [2, 2], "paddings": [1, 1], "ceil_mode": True},
    {"ksize": [2, 3], "strides": [2, 2], "ceil_mode": True},
    {"ksize": [3, 2], "paddings": [0, 2, 1, 0]},
    {"ksize": [4, 3], "strides": [3, 2], "padding_algorithm": "SAME"},
    {"ksize": [2, 2], "paddings": [1, 1], "padding_algorithm": "VALID"},
    {"ksize": [8, 2], "strides": [3, 2]},
    {"ksize": [-1, -1], "global_pooling": True, "paddings": [1, 1]},
    {"ksize": [3, 5], "adaptive": True},
    {"ksize": [9, 1], "adaptive": True},
    {"ksize": [1, 1], "adaptive": True},
]

CASES = [
    *(pool("max", **geometry) for geometry in GEOMETRIES[:8]),
    *(pool("avg", **geometry) for geometry in GEOMETRIES),
    *(pool("avg", **geometry, exclusive=False) for geometry in GEOMETRIES[:7]),
    *(pool("avg", **geometry, exclusive=False, release=(1, 8)) for geometry in GEOMETRIES[:6]),
    *(pool("max", x=DOUBLE, **GEOMETRIES[i]) for i in (1, 4, 7)),
    *(pool("avg", x=DOUBLE, **GEOMETRIES[i]) for i in (1, 4, 7, 8)),
    *(pool("avg", x=floats(0, 2, 5, 5), **GEOMETRIES[i]) for i in (0, 7, 8)),
    *(pool("max", x=floats(0, 2, 5, 5), **GEOMETRIES[i]) for i in (0, 7)),
    row_pool("max", 2, 2, 1, [1, 3, 5, LOWEST], ceil_mode=True),
    row_pool("avg", 2, 2, 1, [1, 2.5, 4.5, np.nan], ceil_mode=True),
    row_pool("avg", 4, 2, 1, [1.5, 3.5, 3], ceil_mode=True, exclusive=False),
    row_pool("avg", 4, 2, 1, [1.5, 3.5, 2.25], ceil_mode=True, exclusive=False, release=(1, 8)),
    pool("avg", [1, 3], ROW, adaptive=True, want=[[[[1.5, 3, 4.5]]]]),
    pool("avg", [7, 4], adaptive=True),
    pool("avg", [1, 1], adaptive=True, global_pooling=True),
    pool("max", [2, 2], ragged(IMAGE, [0, 2]), data_format="NHWC"),
    pool("avg", [2, 2], floats(1, 2, 4, 4, dtype="float16")),
    pool("max", [2, 3, 2], VOLUME, strides=[2, 2, 1], ceil_mode=True),
    pool("avg", [3, 3, 3], VOLUME, paddings=[1, 0, 1], strides=[2, 2, 2], exclusive=False),
    pool("avg", [2, 3, 2], VOLUME, strides=[2, 2, 2], ceil_mode=True, exclusive=False),
    pool("avg", [2, 2, 4], VOLUME, adaptive=True, data_format="NDHWC"),
    canonical("pool2d", IMAGE, array([2, 3]), pooling_type="avg", adaptive=True, dynamic=(2, 3)),
    canonical("pool2d", IMAGE, array([2, 3]), pooling_type="max", strides=[2, 1], dynamic=(2, 3)),
    pool("max", [2, 2], adaptive=True, refused=ByConverter("use max_pool2d_with_index")),
    pool("max", [9, 2], refused="output size is below 1"),
    pool("max", [0, 2], refused=ByConverter("kernel size is below 1")),
    pool("max", [2], refused="must have 2 entries"),
    pool("max", [2, 2], VOLUME, refused="rank 4, not 5"),
    pool("min", [2, 2], refused="'max', 'avg'"),
    lp_pool(2.0, IMAGE, ceil_mode=True),
    lp_pool(3.0, floats(1, 5, 6, 2, low=0), data_format="NHWC"),
    lp_pool(np.inf, IMAGE),
    lp_pool(1.0, -ROW, kernel_size=[1, 3], want=[[[[-3, -9, -9]]]]),
    lp_pool(0.0, IMAGE, refused="cannot be 0"),
    with_index([1, 2], ROW * 0, strides=[1, 2], want=([[[[0, 0]]]], [[[[0, 2]]]])),
    with_index([3, 2], strides=[2, 2], paddings=[1, 1]),
    with_index([3, 4], adaptive=True),
    with_index([1, 1], global_pooling=True),
    with_index([2, 2], DOUBLE),
    with_index([2, 2, 3], VOLUME, strides=[2, 1, 1]),
    with_index([2, 4, 3], VOLUME.round(), adaptive=True),
    canonical(
        "max_pool2d_with_index",
        TIES,
        kernel_size=[2, 3],
        strides=[2, 2],
        ceil_mode=True,
        fetch=(1, 1),
        dynamic="all",
    ),
    case(
        "unpool",
        X=array([[[[5.0, 7.0]]]]),
        Indices=array([[[[1, 2]]]], "int32"),
        ksize=[1, 2],
        strides=[1, 2],
        unpooling_type="max",
        release=(1, 8),
        dynamic="all",
        want=[[[[0, 5, 7, 0]]]],
    ),
    canonical(
        "unpool",
        floats(2, 1, 1, 2, dtype="float64"),
        array([[[[8, 0]]], [[[3, 4]]]], "int32"),
        weight([3, 3]),
        ksize=[2, 2],
    ),
    case(
        "unpool3d",
        X=floats(1, 1, 1, 1, 2),
        Indices=array([[[[[9, 2]]]]], "int32"),
        ksize=[2, 2, 2],
        strides=[2, 2, 2],
        output_size=[2, 2, 5],
    ),
]
