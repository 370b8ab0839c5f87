import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ints, weight

IMAGE = floats(2, 2, 5, 7)
DOUBLE = floats(1, 2, 5, 7, dtype="float64")
LINE, VOLUME = floats(2, 2, 7), floats(1, 2, 3, 4, 5)
ALIGNMENTS = [
    {"align_corners": True},
    {"align_corners": False, "align_mode": 0},
    {"align_corners": False, "align_mode": 1},
]
CENTRED = ALIGNMENTS[1]
TARGETS = [
    {"out_h": 8, "out_w": 3},
    {"out_h": 1, "out_w": 13},
    {"scale": [2.0, 3.0]},
    {"scale": [0.5, 1.5]},
    {"scale": [1.3, 0.7]},
    {"scale": [1.1, 1.1]},
    {"OutSize": array([9, 4], "int32")},
    {"Scale": array([1.7])},
]


def ramp(length):
    return np.arange(length, dtype="float32").reshape(1, 1, 1, length)


def resize(method, x=IMAGE, version="_v2", **attrs):
    attrs = {"interp_method": method, "dynamic": "all", **attrs}
    return case(f"{method}_interp{version}", X=x, **attrs)


def old(method, x=IMAGE, **attrs):
    return resize(method, x, "", release=(1, 8), **attrs)


def latest(op_type, method, x=IMAGE, **attrs):
    return canonical(op_type, x, interp_method=method, **{"dynamic": "all", **CENTRED, **attrs})


CASES = [
    *(resize("bilinear", **target, **aligned) for target in TARGETS for aligned in ALIGNMENTS),
    *(
        resize(method, **target, **aligned)
        for method in ("nearest", "bicubic")
        for target in TARGETS
        for aligned in ALIGNMENTS[:2]
    ),
    *(
        old(method, x, scale=1.3, **aligned)
        for method, x in [
            ("nearest", IMAGE),
            ("bilinear", IMAGE),
            ("bicubic", IMAGE),
            ("trilinear", VOLUME),
        ]
        for aligned in ALIGNMENTS
    ),
    *(resize(m, DOUBLE, scale=[1.3, 2.0], **CENTRED) for m in ("nearest", "bilinear", "bicubic")),
    *(
        latest("interp_antialias", method, **target, **aligned)
        for method in ("bilinear", "bicubic")
        for target in (TARGETS[0], TARGETS[1], TARGETS[4])
        for aligned in ALIGNMENTS[:2]
    ),
    *(latest("linear_interp", "linear", LINE, out_w=n, **a) for n in (1, 4) for a in ALIGNMENTS),
    *(
        latest("trilinear_interp", "trilinear", VOLUME, scale=[0.4, 1.3, 2], **a)
        for a in ALIGNMENTS
    ),
    resize("bilinear", ramp(7), out_h=1, out_w=1, **CENTRED, want=[[[[0]]]]),
    resize("bicubic", ramp(7), out_h=1, out_w=1, **CENTRED, want=[[[[-0.09375]]]]),
    resize("linear", ramp(7)[0], out_w=1, **CENTRED, want=[[[0]]]),
    latest("linear_interp", "linear", ramp(7)[0], out_w=1, want=[[[3]]]),
    resize("nearest", ramp(4), out_h=1, out_w=3, want=[[[[0, 2, 3]]]]),
    # In float32, 41 * (2 / 82) is below 1.
    resize("nearest", ramp(2), out_h=1, out_w=82, **CENTRED, want=[[[[0] * 42 + [1] * 40]]]),
    resize("nearest", ramp(2), scale=[1.0, 41.0], **CENTRED),
    resize("nearest", ramp(14), out_h=1, out_w=46, **CENTRED),
    # 100 * 0.29 is 29 in float32, and just below it in float64.
    resize("bilinear", ramp(100), scale=[1.0, 0.29], **CENTRED),
    latest("bilinear_interp", "bilinear", ramp(100), scale=[1.0, 0.29]),
    resize(
        "bilinear",
        ramp(4),
        scale=[2.0, 2.0],
        OutSize=weight([1, 5], "int32"),
        **CENTRED,
        want=[[[[0, 0.25, 0.75, 1.25, 1.75]]]],
    ),
    resize("bilinear", SizeTensor=[array([4], "int32"), weight([9], "int32")], scale=[2.0, 2.0]),
    resize("bilinear", data_layout="NHWC", out_h=3, out_w=6, **CENTRED),
    resize("bilinear", floats(0, 2, 3, 3), scale=[2.0, 2.0]),
    resize("bilinear", floats(0, 2, 3, 3), out_h=4, out_w=5),
    resize("bilinear", floats(1, 1, 3, 3, dtype="float16"), scale=[2.0, 2.0]),
    resize("nearest", ints(1, 2, 3, 3), scale=[2.0, 1.5], **CENTRED),
    resize("nearest", VOLUME, scale=[2.0, 2.0, 3.0], data_layout="NHWC", **CENTRED),
    resize("trilinear", VOLUME, out_d=1, out_h=7, out_w=3, **CENTRED),
    resize("linear", LINE, "", scale=1.3, **CENTRED),
    old("nearest", scale=2.0, **CENTRED),
    old("bilinear", scale=0.0, out_h=3, out_w=3, OutSize=array([6, 4], "int32")),
    resize("bilinear", refused="output size is missing"),
    resize("bilinear", scale=[0.0, 1.0], refused="above 0"),
    resize("bilinear", scale=[2.0, 2.0, 2.0], refused="1 or 2 entries"),
    resize("bilinear", VOLUME, scale=[2.0], refused=ByConverter("rank 5")),
    *(
        resize(
            method,
            ints(2, 2, *[5] * rank, high=256, dtype="uint8"),
            scale=[1.7],
            release=release,
            **alignment,
        )
        for rank, method in enumerate(["linear", "bilinear", "trilinear"], 1)
        for release in [(2, 6), (3, 3)]
        for alignment in ALIGNMENTS[:2]
    ),
    resize("bicubic", ints(1, 1, 2, 2, dtype="uint8"), scale=[2.0], refused="float dtype"),
]
