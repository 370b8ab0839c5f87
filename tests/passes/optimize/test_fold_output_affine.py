import numpy as np
import onnx
import pytest

from paddleops.converter.export.targets import ONNX_RUNTIME
from paddleops.converter.graph.builder import Graph
from paddleops.converter.graph.serialization import serialize
from paddleops.converter.graph.traced import Traced
from paddleops.converter.passes.pipeline import run_passes
from paddleops.converter.program.ir import Weight
from paddleops.converter.toolkit import constant, op
from support.harness import floats
from support.rewriting import rewritten_model, rewritten_ops, terms

IMAGES, ROWS = floats(2, 4, 6, 6), floats(2, 6, 4)
FILTER, MATRIX = floats(6, 4, 3, 3) / 4, floats(4, 6)


def normalised(x):
    return op.BatchNormalization(x, *(terms(6, seed=i) for i in range(4)), epsilon=0.1)


@pytest.mark.parametrize("groups", [1, 2])
@pytest.mark.parametrize("op_type", ["Conv", "ConvTranspose"])
def test_a_convolution_takes_in_every_step(op_type, groups):
    shape = (6, 4 // groups) if op_type == "Conv" else (4, 6 // groups)

    def model(x):
        y = getattr(op, op_type)(x, floats(*shape, 3, 3) / 4, terms(6), group=groups, pads=[1] * 4)
        return 1 - (normalised(y + terms(6, 1, 1)) * 0.3 - 2) / terms(1, 6, 1, 1)

    assert rewritten_ops(model, IMAGES) == op_type


def test_a_matrix_product_keeps_one_bias():
    assert rewritten_ops(lambda x: (x @ MATRIX + terms(6)) * terms(6) + 1, ROWS) == "MatMul Add"
    assert rewritten_ops(lambda x: normalised(x @ MATRIX), ROWS[0]) == "MatMul Add"


def test_steps_along_another_axis_stay():
    assert (
        rewritten_ops(lambda x: op.Conv(x, FILTER, pads=[1] * 4) * terms(6), IMAGES) == "Conv Mul"
    )
    assert rewritten_ops(lambda x: normalised(x @ MATRIX), ROWS) == "MatMul BatchNormalization"


def test_a_step_that_enlarges_stays():
    assert rewritten_ops(lambda x: op.Conv(x, FILTER[:1]) * terms(6, 1, 1), IMAGES) == "Conv Mul"
    assert rewritten_ops(lambda x: x @ MATRIX * terms(1, 1, 1, 6), ROWS) == "MatMul Mul"


@pytest.mark.parametrize("scale", [np.inf, np.nan, 1e30])
def test_an_extreme_scale_stays(scale):
    assert rewritten_ops(lambda x: x @ MATRIX * scale, ROWS) == "MatMul Mul"


def test_a_divisor_is_not_a_step():
    assert rewritten_ops(lambda x: 2 / (x @ MATRIX), ROWS) == "MatMul Div"


def test_a_result_with_another_reader_is_not_computed_twice():
    def model(x):
        y = op.Conv(x, FILTER)
        return y, y * 2

    assert rewritten_ops(model, IMAGES) == "Conv Mul"


def test_a_shared_weight_is_not_copied():
    def model(x, y):
        shared = constant(FILTER)
        return op.Conv(x, shared) * 2, op.Conv(y, shared) + 1

    assert rewritten_ops(model, IMAGES, IMAGES) == "Conv Mul Conv"


def test_a_dequantised_weight_is_left_alone():
    def model(x):
        levels = np.arange(24, dtype=np.uint8).reshape(6, 4, 1, 1)
        return op.Conv(x, op.DequantizeLinear(levels, np.float32(0.1), np.uint8(9))) * 2

    assert rewritten_ops(model, IMAGES) == "DequantizeLinear Max Conv Mul"


def test_a_weight_is_read_once_and_only_when_it_is_written():
    reads = []
    weight = Weight(FILTER.dtype, FILTER.shape, lambda: reads.append(1) or FILTER)
    with Graph(ONNX_RUNTIME).building() as graph:
        x = graph.input(IMAGES.dtype, IMAGES.shape)
        y = op.Conv(x, graph.weight(weight, "w"))
        for _ in range(1500):  # deeper than Python lets calls nest
            y = y * -1
    model = serialize(run_passes(Traced(graph, {"x": x}, {"y": y}, {})))
    assert not reads
    np.testing.assert_array_equal(model.weights["w"].read(), FILTER)
    assert len(reads) == 1


def test_no_scaled_weight_is_subnormal():
    model = rewritten_model(lambda x: x @ np.float32([[1e-37, 1e-30]] * 4) * 0.01, ROWS)
    weight = onnx.numpy_helper.to_array(model.graph.initializer[0])
    np.testing.assert_allclose(weight, [[0, 1e-32]] * 4, rtol=1e-6)
