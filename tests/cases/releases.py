"""Each difference between releases, on both sides of the release that made it."""

import numpy as np

from support.harness import array, canonical, case, floats, ragged, weight

LINE = array([0.0, 1, 2, 3, 4, 5])
PAIR = array([3.0, 4.0])
INFINITE = array([np.inf, -np.inf])
BOXES = array([[0, 0, 4, 4], [0, 0, 4, 4.1], [5, 5, 9, 9]])
DETECTED = {
    "BBoxes": array([[[0.0, 0, 1, 1]]]),
    "Scores": array([[[0.0], [0.5]]]),
    "score_threshold": 0.1,
    "nms_top_k": 5,
    "keep_top_k": 5,
}
DETECTION = [[1, 0.5, 0, 0, 1, 1]]
PARTS = [ragged([[1.0], [2.0]], [0, 2]), ragged([[3.0]], [0, 1])]
ROWS = ragged([[1.0, 2.0]], [0, 1])


def changed(op_type, wants, **given):
    """A case for each release, with what that Paddle gave."""
    return [case(op_type, release=release, want=want, **given) for release, want in wants.items()]


def span(start, end, **more):
    return {"Input": LINE, "axes": [0], "starts": [start], "ends": [end], **more}


CASES = [
    *changed(
        "concat",
        {(1, 7, 2): ragged([[1], [2], [3]], [0, 2]), (1, 8, 0): ragged([[1], [2], [3]], [0, 2, 3])},
        X=PARTS,
    ),
    *changed(
        "strided_slice", {(2, 1, 3): [4, 2, 0], (2, 2, 0): [5, 3, 1]}, **span(9, -1, strides=[-2])
    ),
    *changed(
        "strided_slice", {(2, 1, 3): [2, 1, 0], (2, 3, 1): [2, 1]}, **span(2, -9, strides=[-1])
    ),
    case("strided_slice", **span(2, -9, strides=[-1]), release=(2, 3, 0), refused="element 0"),
    case("strided_slice", **span(-9, 4, strides=[2]), release=(2, 2, 2), refused="element 0"),
    case("strided_slice", **span(-6, 4, strides=[2]), release=(2, 2, 2), want=[0, 2]),
    case("strided_slice", **span(1, 2, strides=[1], decrease_axis=[0]), release=(3, 3), want=[1]),
    *changed("slice", {(2, 5, 2): [1], (2, 6, 0): 1}, **span(1, 2, decrease_axis=[0])),
    *changed(
        "set_value",
        {(2, 1, 3): [0, 1, 2, 3, 9, 9], (2, 3, 0): [9] * 6, (2, 3, 1): [0, 1, 2, 3, 9, 9]},
        **span(5, -3, steps=[-1], ValueTensor=weight([9.0])),
    ),
    *changed(
        "reverse", {(2, 2, 2): [[2, 1]], (2, 3, 0): ragged([[2, 1]], [0, 1])}, X=ROWS, axis=[1]
    ),
    case("renorm", X=ROWS, p=1.0, axis=0, max_norm=9.0, want=ROWS),
    *changed("equal", {(2, 3, 2): [False] * 2, (2, 4, 0): [True] * 2}, X=INFINITE, Y=INFINITE),
    *changed("not_equal", {(2, 3, 2): [True] * 2, (2, 4, 0): [False] * 2}, X=INFINITE, Y=INFINITE),
    *changed("equal_all", {(2, 3, 2): [False], (2, 4, 0): [True]}, X=INFINITE, Y=INFINITE),
    *changed("nms", {(2, 3, 2): [0, 2, 0], (2, 4, 0): [0, 2]}, Boxes=BOXES, iou_threshold=0.5),
    *(
        case(name, release=(2, 3, 2), fetch={"Out": 1}, want=ragged(DETECTION, [0, 1]), **DETECTED)
        for name in ("matrix_nms", "multiclass_nms3")
    ),
    *changed(
        "elementwise_floordiv", {(2, 4, 2): [-3], (2, 5, 0): [-4]}, X=array([-7]), Y=array([2])
    ),
    *changed("exp", {(2, 5, 2): array([1, 7]), (2, 6, 0): array([1, 7.389056])}, X=array([0, 2])),
    *changed("p_norm", {(2, 0, 2): 5, (2, 1, 0): [5], (2, 4, 2): [5], (2, 5, 0): 5}, X=PAIR),
    case("p_norm", X=PAIR, asvector=True, release=(2, 0, 2), want=[5]),
    case("einsum", Operands=[PAIR, PAIR], equation="i,i->", release=(2, 3, 2), want=25),
    case("kthvalue", X=PAIR, k=2, release=(2, 4, 2), want=(4, 1)),
    case("mode", X=array([1.0, 2, 2]), release=(2, 4, 2), want=(2, 2)),
    *changed(
        "nearest_interp",
        {(2, 6, 2): [[[[0, 0, 1, 2, 3, 4, 5]]]], (3, 0, 0): [[[[0, 0, 1, 2, 3, 3, 4]]]]},
        X=LINE.reshape(1, 1, 1, 6),
        scale=1.3,
        align_corners=False,
        interp_method="nearest",
    ),
    *changed("hard_shrink", {(3, 1, 0): [0, 4], (3, 1, 1): [3, 4]}, X=PAIR, threshold=3.0),
    *(
        canonical(
            "put_along_axis",
            array([[-3]]),
            array([[0]]),
            array([[-4]]),
            axis=1,
            reduce="mean",
            release=release,
            want=[[want]],
        )
        for release, want in [((3, 2, 2), -3), ((3, 3, 0), -4)]
    ),
    case(
        "sequence_pool",
        X=ragged([[1.0], [2.0], [4.0]], [0, 3]),
        pooltype="SUM",
        release=(1, 7, 2),
        want=[[7]],
    ),
    case("empty", shape=[0, -1], dtype=5, release=(2, 3, 2), want=np.zeros((0, 0), np.float32)),
    *changed(
        "trace",
        {(3, 0, 0): 1, (3, 1, 0): 2},
        Input=LINE[:4].reshape(2, 2),
        offset=1,
        axis1=1,
        axis2=0,
    ),
    case("strided_slice", **span(-9, 4, strides=[2]), release=(2, 3, 0), want=[0, 2]),
    case("elu", X=PAIR, alpha=-0.5, release=(2, 0, 0), refused="onwards"),
    *changed(
        "quantize_linear",
        {(2, 3, 0): [-127, 3], (2, 3, 1): [-128, 2]},
        X=array([-200.0, 2.5]),
        Scale=weight([127.0]),
        quant_axis=-1,
    ),
    *changed(
        "roi_align",
        {(2, 1, 0): [[[[5]]]], (2, 1, 1): [[[[0]]]], (2, 3, 0): [[[[np.nan]]]]},
        X=array(np.arange(16), "float32").reshape(1, 1, 4, 4),
        ROIs=ragged([[1.0, 1, 1, 1]], [0, 1]),
        aligned=True,
    ),
    case("mish", X=array([-1.5]), threshold=1.0, release=(2, 2, 1), refused="onwards"),
    case("mish", X=array([-1.5]), threshold=1.0, release=(2, 2, 2), want=[-0.2980997]),
    # Ops that only Paddle 3 writes to a ProgramDesc.
    case("bitwise_left_shift", x=array([3]), y=array([2]), is_arithmetic=True, want=[12]),
    case("bitwise_right_shift", x=array([-8]), y=array([2]), is_arithmetic=True, want=[-2]),
    case("copysign", x=PAIR, y=array([-1.0, 1]), want=[-3, 4]),
    case("swiglu", x=array([[1.0, 2, 3, 4]]), want=[[2.1931758, 7.046376]]),
    case("full_int_array", value=[-1, 2], dtype=3, want=[-1, 2]),
    case("shape64", input=floats(2, 3), want=array([2, 3])),
    case("masked_fill", x=PAIR, mask=array([True, False]), value=array(9.0), want=[9, 4]),
    case("median", x=LINE, axis=[0], keepdim=False, mode="avg", fetch={"out": 1}, want=2.5),
    case(
        "baddbmm",
        Input=PAIR.reshape(2, 1, 1),
        X=PAIR.reshape(2, 1, 1),
        Y=PAIR.reshape(2, 1, 1),
        Alpha=2.0,
        Beta=10.0,
        want=[[[48]], [[72]]],
    ),
    case(
        "lp_pool2d",
        x=PAIR.reshape(1, 1, 1, 2),
        kernel_size=[1, 2],
        pooling_type="lp",
        norm_type=2.0,
        want=[[[[5]]]],
    ),
    case(
        "interp_antialias",
        x=floats(1, 2, 6, 6),
        out_h=2,
        out_w=3,
        interp_method="bilinear",
        align_corners=False,
        release=(3, 3, 1),
    ),
    case(
        "fc",
        Input=PAIR[None],
        W=weight([[1.0], [2.0]]),
        fused_output_scale=1.0,
        fused_reshape2_shape=[],
        release=(3, 0, 0),
        want=[[11]],
    ),
]

UNRECORDED = {"full_int_array": "Paddle 3.3 crashes on it in a .pdmodel. Its PIR form is recorded"}
