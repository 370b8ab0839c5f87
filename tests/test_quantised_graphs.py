"""A quantised model keeps its size, and reaches ONNX Runtime's integer kernels."""

import numpy as np
import onnx
import onnxruntime
import pytest

import paddleops
from harness import assert_close, floats, run

WIDTH = 128
LEVELS = np.rint(floats(WIDTH, WIDTH, low=-127, high=127))


def op(op_type, inputs, outputs, **attrs):
    return {"type": op_type, "inputs": inputs, "outputs": outputs, "attrs": attrs}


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
    weights = [
        {"name": key, "dtype": "float32", "shape": list(value.shape), "persistable": True}
        for key, value in params.items()
    ]
    feed = {"name": "x", "dtype": "float32", "shape": [-1, WIDTH]}
    source = {"vars": [feed, *weights], "ops": FORMATS[name], "fetch": ["y"]}
    model = paddleops.convert(source, params=params)
    assert model.ByteSize() < 0.3 * LEVELS.nbytes

    options = paddleops.session_options()
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    kernels = {node.op_type for node in onnx.load(options.optimized_model_filepath).graph.node}
    assert "MatMulIntegerToFloat" in kernels
    feeds = {"x": floats(3, WIDTH, low=-0.012, high=0.012)}
    assert_close(
        run(session, feeds)["y"], paddleops.run_reference(source, feeds, params=params)["y"]
    )
