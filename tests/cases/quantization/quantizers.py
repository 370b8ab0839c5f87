import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ragged, weight

# With a scale of 127, a level is the rounded number.
TIES = [-200.0, -2.5, -0.5, 0.4, 1.5, 2.5, 126.5, 200.0]
AWAY = [-127, -3, -1, 0, 2, 3, 127, 127]
EVEN = [-128, -2, 0, 0, 2, 2, 126, 127]
UNIT = weight([127.0])
MATRIX = [[1.0, -4.0], [2.0, 1.0]]
OUT = {"Out": 1}


def learnt(op_type, x, scale=UNIT, **more):
    return case(op_type, X=x, InScale=scale, fetch=OUT, **{"is_test": True} | more)


def linear(op_type, x, scale=UNIT, **more):
    return case(op_type, X=x, Scale=scale, ZeroPoint=weight([0], "int32"), **more)


CASES = [
    *(
        row
        for x in (array(TIES), weight(TIES), array(TIES, "float64"))
        for row in [
            learnt("fake_quantize_range_abs_max", x, want=AWAY),
            learnt("fake_quantize_moving_average_abs_max", x, round_type=0, want=EVEN),
            linear("quantize_linear", x, quant_axis=-1, want=EVEN),
            linear(
                "quantize_linear",
                x,
                weight([7.0]),
                quant_axis=-1,
                bit_length=4,
                want=[-8, -2, 0, 0, 2, 2, 7, 7],
            ),
        ]
    ),
    learnt(
        "fake_quantize_dequantize_moving_average_abs_max",
        ragged([-9.0, 1.0, 2.9], [0, 3]),
        weight([6.0]),
        bit_length=3,
        want=ragged([-6, 2, 2], [0, 3]),
    ),
    learnt("fake_quantize_range_abs_max", floats(2, 3), array([1.5]), dynamic="all"),
    learnt("fake_quantize_range_abs_max", floats(0, 3)),
    learnt("fake_quantize_range_abs_max", floats(2, 3), weight([0.0]), want=np.zeros((2, 3), "f")),
    learnt("fake_quantize_range_abs_max", floats(2, 3), weight([1.0]), bit_length=16),
    case("fake_quantize_abs_max", X=array(MATRIX), want=([[32, -127], [64, 32]], [4])),
    case("fake_quantize_dequantize_abs_max", X=np.zeros(3, "f"), want=([0, 0, 0], [0])),
    case("fake_quantize_dequantize_abs_max", X=weight(floats(9, 9)), bit_length=4),
    case(
        "fake_channel_wise_quantize_abs_max",
        X=array(MATRIX),
        quant_axis=1,
        want=([[64, -127], [127, 32]], [2, 4]),
    ),
    canonical(
        "fake_channel_wise_quantize_abs_max",
        weight(MATRIX),
        weight([127.0, 1.0]),
        is_test=True,
        want=[[1, -4], [127, 127]],
    ),
    *(
        case("fake_channel_wise_quantize_dequantize_abs_max", X=x, quant_axis=axis, dynamic="all")
        for x, axis in [(floats(3), 0), (floats(2, 3, 4), 1), (weight(floats(4, 3, 3, 3)), 0)]
    ),
    case(
        "fake_dequantize_max_abs",
        X=weight([0.5, 300.0]),
        Scale=weight([2.0]),
        max_range=4.0,
        want=[0.25, 150],
    ),
    case(
        "fake_channel_wise_dequantize_max_abs",
        X=weight(MATRIX),
        Scales=[weight([127.0, 254.0])],
        want=[[1, -4], [4, 2]],
    ),
    case(
        "fake_channel_wise_dequantize_max_abs",
        X=array([MATRIX]),
        Scales=[weight([7.0, 14.0]), array([381.0])],
        quant_bits=[4, 8],
        x_num_col_dims=2,
        want=[[[3, -24], [6, 6]]],
    ),
    linear(
        "dequantize_linear",
        array(MATRIX, "int8"),
        weight([[127.0, 254.0]]),
        quant_axis=1,
        want=array([[1.0, -8.0], [2.0, 2.0]]),
    ),
    linear("quantize_linear", floats(2, 3), weight([1.0, 2.0])),
    linear("quantize_linear", array(TIES), only_observer=True, want=TIES),
    linear("dequantize_linear", array(TIES), weight([1.0]), only_observer=True, want=TIES),
    canonical(
        "dequantize_linear", array([7.0]), weight([2.0]), quant_axis=-1, qmin=-8, qmax=7, want=[2]
    ),
    case("moving_average_abs_max_scale", X=array(TIES), InState=weight([1.0]), want=TIES),
    learnt("fake_quantize_range_abs_max", floats(2), is_test=False, refused="still learning"),
    learnt(
        "fake_quantize_range_abs_max", floats(2), bit_length=17, refused=ByConverter("from 1 to 16")
    ),
    linear("quantize_linear", floats(2, 3), refused="one scale for each index of axis 0"),
    linear("quantize_linear", floats(2), quant_axis=-1, qmax=448, refused="float8"),
]
