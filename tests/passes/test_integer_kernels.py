"""A model that Paddle quantised gets integer kernels, and keeps its results on any processor."""

import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

import paddleops
from support.harness import assert_close, floats, run, session
from support.quantised import Net, optimised

IMAGES = {"x": floats(2, 16, 8, 8, low=-1, high=1)}


def unit(net, x, inputs, outputs, kernel, largest=4, groups=1, stride=1):
    """Quantiser, convolution and BatchNorm, with gains that are negative, tiny and 0."""
    depth = inputs // groups
    weights = net.random(outputs, depth, kernel, kernel) / (kernel * depth**0.5) * 2
    geometry = {"paddings": [kernel // 2] * 2, "strides": [stride] * 2, "groups": groups}
    y = net.conv(net.quantise(x, largest), net.quantised_weight(weights), **geometry)
    return net.batch_norm(y, [-0.8, 1e-12, 0, *net.random(outputs - 3, low=0.5)])


def residual_net(width):
    net = Net([-1, 16, 8, 8])
    x = net.add("relu", {"X": unit(net, "x", 16, width, 3, largest=1)})
    x = net.add("pool2d", {"X": x}, pooling_type="max", ksize=[2, 2], strides=[2, 2])
    y = net.add("relu6", {"X": unit(net, x, width, width, 3)})
    y = unit(net, y, width, width, 3, largest=7, groups=width, stride=2)
    y = unit(net, y, width, width, 1)
    net.add("elementwise_add", {"X": y, "Y": unit(net, x, width, width, 1, stride=2)})
    return net


def test_a_large_model_is_integer_throughout(tmp_path):
    net = residual_net(176)
    model = net.convert()
    onnx.checker.check_model(model, full_check=True)
    assert {opset.domain for opset in model.opset_import} == {""}
    assert model.ByteSize() < 0.3 * sum(array.nbytes for array in net.params.values())
    runner, kernels = optimised(model, tmp_path)
    assert (kernels["QLinearConv"], kernels["MatMulIntegerToFloat"], kernels["If"]) == (3, 2, 0)
    got, want = run(runner, IMAGES)[net.output], net.reference(IMAGES)
    assert np.linalg.norm(got - want) < 0.005 * np.linalg.norm(want)


@pytest.mark.parametrize("opset", [13, 18, 21])
def test_a_small_model_has_no_bias_rounded(opset, tmp_path):
    net = residual_net(8)
    runner, kernels = optimised(net.convert(opset=opset), tmp_path)
    assert (kernels["QLinearConv"], kernels["MatMulIntegerToFloat"]) == (0, 2)
    assert_close(run(runner, IMAGES)[net.output], net.reference(IMAGES))


def test_an_empty_batch():
    net = residual_net(176)
    result = run(session(net.convert()), {"x": IMAGES["x"][:0]})[net.output]
    assert result.shape == (0, 176, 2, 2)


def test_cuda_leaves_only_integer_nodes_to_the_cpu():
    nodes = paddleops.inspect(residual_net(176).convert(), provider="cuda")["on_cpu"]
    assert {"QLinearConv"} <= {node["op"] for node in nodes} <= {"MatMulInteger", "QLinearConv"}


@pytest.mark.parametrize("keywords", [{"portable": True}, {"target": "cuda"}])
def test_other_targets_get_plain_qdq(keywords):
    nodes = residual_net(176).convert(**keywords).graph.node
    assert not {node.op_type for node in nodes} & {"If", "MatMulInteger", "QLinearConv"}


@pytest.mark.parametrize("shape", [[1, 1, 1, 6], [1]])
def test_a_term_that_is_no_bias(shape):
    net = Net([-1, 16, 8])
    x = net.quantise("x", 1)
    y = net.linear(x, net.quantised_weight(net.random(8, 6), axis=1))
    net.bias(y, net.random(*shape), axis=-1)
    feeds = {"x": floats(2, 16, 8)}
    assert_close(run(session(net.convert()), feeds)[net.output], net.reference(feeds))


def saturating_net():
    """Each kind of kernel, with the highest levels in both operands."""
    net = Net([-1, 16, 8, 8])

    def highest(*shape, axis=0):
        return net.quantised_weight(net.random(*shape, low=0.8), axis)

    y = net.conv(net.quantise("x", 1), highest(16, 16, 3, 3))
    y = net.conv(net.quantise(y, 127), highest(16, 1, 3, 3), groups=16)
    y = net.conv(net.quantise(net.add("relu", {"X": y}), 1000), highest(16, 16, 1, 1))
    net.linear(net.quantise(y, 15_000), highest(4, 8, axis=1))
    return net, {"x": floats(2, 16, 8, 8, low=0.8, high=1)}


def test_either_branch_of_the_processor_test_is_right(tmp_path):
    net, feeds = saturating_net()
    model = net.convert(opset=21)
    assert [node.op_type for node in model.graph.node].count("If") == 2
    runner, kernels = optimised(model, tmp_path)
    assert (kernels["QLinearConv"], kernels["MatMulIntegerToFloat"]) == (3, 1)
    assert_close(run(runner, feeds)[net.output], net.reference(feeds))
    # ONNX's own evaluator never saturates, so it takes the branch of a processor with VNNI.
    assert_close(ReferenceEvaluator(model).run(None, feeds)[0], net.reference(feeds))


RUN_FILE = """
import sys, numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options)
numpy.save(sys.argv[3], session.run(None, {"x": numpy.load(sys.argv[2])})[0])
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
def test_a_processor_without_vnni(tmp_path):
    net, feeds = saturating_net()
    model, x, y = (tmp_path / name for name in ("model.onnx", "x.npy", "y.npy"))
    net.convert(model)
    np.save(x, feeds["x"])
    # Valgrind's virtual processor has AVX2 at most.
    command = ["valgrind", "--tool=none", "-q", sys.executable, "-c", RUN_FILE, model, x, y]
    subprocess.run(command, check=True)
    assert_close(np.load(y), net.reference(feeds))


def test_validate_allows_a_rounded_bias_and_no_more():
    net = residual_net(176)
    model = net.convert()
    assert net.validate(model, IMAGES).ok
    *_, bias = (x for x in model.graph.initializer if x.data_type == onnx.TensorProto.INT32)
    bias.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(bias) + 200, bias.name))
    assert not net.validate(model, IMAGES).ok
