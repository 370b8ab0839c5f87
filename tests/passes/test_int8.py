"""A quantised model keeps its size, and reaches ONNX Runtime's integer kernels."""

import numpy as np
import pytest

import paddleops
from support.harness import assert_close, floats, run, session
from support.quantised import optimised

WIDTH = 128
LEVELS = np.rint(floats(WIDTH, WIDTH, low=-127, high=127))


def op(op_type, inputs, outputs, **attrs):
    return {"type": op_type, "inputs": inputs, "outputs": outputs, "attrs": attrs}


def program(ops, params):
    weights = [
        {"name": key, "dtype": "float32", "shape": list(value.shape), "persistable": True}
        for key, value in params.items()
    ]
    feed = {"name": "x", "dtype": "float32", "shape": [-1, WIDTH]}
    return {"vars": [feed, *weights], "ops": ops, "fetch": ["y"]}


def linear(op_type, x, y, scale="scale", axis=-1):
    return op(op_type, {"X": x, "Scale": scale}, {"Y": y}, quant_axis=axis)


def learnt(op_type, x, y):
    return op(op_type, {"X": x, "InScale": "scale"}, {"Out": y}, is_test=True)


FORMATS = {
    "frozen": [
        learnt("fake_quantize_range_abs_max", "x", "q"),
        op("mul", {"X": "q", "Y": "w"}, {"Out": "p"}),
        op(
            "fake_channel_wise_dequantize_max_abs",
            {"X": "p", "Scales": ["scales", "scale"]},
            {"Out": "y"},
            quant_bits=[8, 8],
        ),
    ],
    "simulated": [
        learnt("fake_quantize_dequantize_moving_average_abs_max", "x", "q"),
        op("fake_channel_wise_quantize_dequantize_abs_max", {"X": "w"}, {"Out": "v"}, quant_axis=1),
        op("matmul_v2", {"X": "q", "Y": "v"}, {"Out": "y"}),
    ],
    "linear": [
        linear("quantize_linear", "x", "levels"),
        linear("dequantize_linear", "levels", "q"),
        linear("dequantize_linear", "w", "v", "scales", axis=1),
        op("matmul_v2", {"X": "q", "Y": "v"}, {"Out": "y"}),
    ],
}


@pytest.mark.parametrize("name", FORMATS)
def test_weights_are_int8_and_so_is_the_product(name, tmp_path):
    params = {"w": LEVELS, "scale": np.float32([0.01]), "scales": floats(WIDTH, low=0.5, high=1)}
    source = program(FORMATS[name], params)
    model = paddleops.convert(source, params=params)
    assert model.ByteSize() < 0.3 * LEVELS.nbytes

    runner, kernels = optimised(model, tmp_path)
    assert "MatMulIntegerToFloat" in kernels
    feeds = {"x": floats(3, WIDTH, low=-0.012, high=0.012)}
    assert_close(
        run(runner, feeds)["y"], paddleops.run_reference(source, feeds, params=params)["y"]
    )


def simulated(x, y, scale="scale"):
    return [
        linear("quantize_linear", x, f"{y}.q", scale),
        linear("dequantize_linear", f"{y}.q", y, scale),
    ]


def product(x, weight, **attrs):
    return [
        op("matmul_v2", {"X": x, "Y": weight}, {"Out": "p"}, **attrs),
        op("elementwise_add", {"X": "p", "Y": "scales"}, {"Out": "z"}),
    ]


BETWEEN_QUANTISERS = {
    "nothing": [op("assign", {"X": "q"}, {"Out": "z"})],
    "float weights": product("q", "w"),
    "a float operand": [*simulated("w", "v"), *product("x", "v")],
    "a bias": [*simulated("w", "v"), *product("q", "v")],
    "a transposed weight": [*simulated("w", "v"), *product("q", "v", trans_y=True)],
    "a reshaped operand": [
        *simulated("w", "v"),
        op("reshape2", {"X": "q"}, {"Out": "r"}, shape=[-1, 2, WIDTH]),
        *product("r", "v"),
    ],
}


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("name", BETWEEN_QUANTISERS)
def test_the_optimiser_changes_no_level(name, portable):
    params = {"w": floats(WIDTH, WIDTH), "scales": floats(WIDTH)}
    params |= {"scale": np.float32([31.7]), "last": np.float32([47.3])}
    ops = [*simulated("x", "q"), *BETWEEN_QUANTISERS[name], *simulated("z", "y", "last")]
    source, feeds = program(ops, params), {"x": floats(16, WIDTH)}
    got = run(session(paddleops.convert(source, params=params, portable=portable)), feeds)
    assert_close(got["y"], paddleops.run_reference(source, feeds, params=params)["y"])


def convolution(x, weight, y):
    return [
        op("reshape2", {"X": x}, {"Out": "image"}, shape=[-1, WIDTH, 1, 1]),
        *simulated("image", "q"),
        op("conv2d", {"Input": "q", "Filter": weight}, {"Output": y}),
    ]


LAYERS = {
    "matrix": ((), [*simulated("x", "q"), op("matmul_v2", {"X": "q", "Y": "v"}, {"Out": "z"})]),
    "two activations": (
        (),
        [*simulated("x", "q"), op("matmul_v2", {"X": "q", "Y": "q"}, {"Out": "z"}, trans_y=True)],
    ),
    "convolution": ((1, 1), convolution("x", "v", "z")),
    "reshaped filter": (
        (),
        [
            op("unsqueeze2", {"X": "v"}, {"Out": "filter"}, axes=[2, 3]),
            *convolution("x", "filter", "z"),
        ],
    ),
}


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("name", LAYERS)
def test_the_highest_levels_do_not_overflow(name, portable, tmp_path):
    window, layer = LAYERS[name]
    params = {"w": floats(WIDTH, WIDTH, *window, low=0.8, high=1)}
    params |= {"scale": np.float32([1]), "last": np.float32([WIDTH])}
    source = program([*simulated("w", "v"), *layer, *simulated("z", "y", "last")], params)
    feeds = {"x": floats(4, WIDTH, low=0.8, high=1)}
    model = paddleops.convert(source, params=params, portable=portable)
    runner, kernels = optimised(model, tmp_path)
    want = paddleops.run_reference(source, feeds, params=params)["y"]
    assert_close(run(runner, feeds)["y"], want)
    if portable:
        # With VNNI the results are right either way, so only the kernels can show the fault.
        assert not kernels.keys() & {
            "MatMulIntegerToFloat",
            "QGemm",
            "QLinearConv",
            "QLinearMatMul",
        }
