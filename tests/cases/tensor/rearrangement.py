import numpy as np

from support.harness import ByConverter, array, case, floats, ragged

IMAGE = floats(4, 8, 4, 8)
DOUBLE = floats(2, 4, 2, 4, dtype="float64")
EMPTY = floats(0, 4, 2, 2)
WINDOWS = {"kernel_sizes": [2, 3], "strides": [2, 1], "paddings": [1, 1, 2, 1], "dilations": [1, 2]}
PAIRS = {"kernel_sizes": [1, 2], "strides": [1, 1], "paddings": [0] * 4, "dilations": [1, 1]}
BY_LAYOUT = {
    "pixel_shuffle": {"upscale_factor": 2},
    "pixel_unshuffle": {"downscale_factor": 2},
    "channel_shuffle": {"groups": 2},
    "temporal_shift": {"seg_num": 2, "shift_ratio": 0.3},
}


def counting(*shape):
    return np.arange(np.prod(shape), dtype="float32").reshape(shape)


CASES = [
    *(
        case(op_type, X=x, data_format=layout, dynamic="all", **attrs)
        for op_type, attrs in BY_LAYOUT.items()
        for x, layout in [(IMAGE, "NCHW"), (IMAGE, "NHWC"), (DOUBLE, "NCHW"), (EMPTY, "NCHW")]
    ),
    case("pixel_shuffle", X=counting(1, 4, 1, 1), upscale_factor=2, want=[[[[0, 1], [2, 3]]]]),
    case("pixel_shuffle", X=IMAGE, upscale_factor=3, refused="channels cannot be divided by 9"),
    case("pixel_unshuffle", X=IMAGE, downscale_factor=3, refused="height cannot be divided by 3"),
    case("channel_shuffle", X=floats(2, 4), groups=2, refused=ByConverter("rank 4")),
    case(
        "shuffle_channel",
        X=counting(1, 6, 1, 1),
        group=2,
        want=array([0.0, 3, 1, 4, 2, 5]).reshape(1, 6, 1, 1),
    ),
    case("space_to_depth", X=ragged(IMAGE, [0, 4]), release=(1, 8), dynamic="all"),
    case(
        "space_to_depth",
        X=counting(1, 4, 2, 2),
        release=(1, 8),
        want=array([0.0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15]).reshape(1, 16, 1, 1),
    ),
    case(
        "temporal_shift",
        X=counting(2, 4, 1, 1),
        seg_num=2,
        want=array([0.0, 5, 2, 3, 0, 0, 6, 7]).reshape(2, 4, 1, 1),
    ),
    case("temporal_shift", X=floats(3, 2, 1, 2), seg_num=3),
    case("temporal_shift", X=IMAGE, seg_num=3, refused="batch cannot be divided by 3"),
    case("unfold", X=counting(1, 1, 1, 3), **PAIRS, want=[[[0, 1], [1, 2]]]),
    case("unfold", X=IMAGE, **WINDOWS, dynamic="all"),
    case("unfold", X=DOUBLE, **WINDOWS | {"paddings": [1, 0, 0, 2]}),
    case("unfold", X=IMAGE, kernel_sizes=[5, 1], refused="output size is below 1"),
    case("fold", X=counting(1, 2, 2), output_sizes=[1, 3], **PAIRS, want=[[[[0, 3, 3]]]]),
    *(
        case("fold", X=floats(2, 12, 9, dtype=dtype), output_sizes=[4, 5], **WINDOWS, dynamic="all")
        for dtype in ("float32", "float64")
    ),
    case("fold", X=floats(2, 12, 5), output_sizes=[4, 5], **WINDOWS, refused="each window"),
]
