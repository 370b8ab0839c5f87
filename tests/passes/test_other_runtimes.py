"""Portable files of fixed shape in OpenCV DNN and OpenVINO: `uv run --group runtimes pytest`."""

import numpy as np
import pytest

import paddleops
from support.detection_data import boxes, scores
from support.harness import floats, run, session
from support.programs import CORPUS, recorded_feeds, step, var

IMAGE = floats(2, 3, 8, 16)


def parameter(name, *shape, low=-0.5):
    value = floats(*shape, low=low, high=low + 1, seed=name)
    return var(name, list(shape), persistable=True, value=value.tolist())


def unary(op_type, source, result, **attrs):
    return step(op_type, {"X": source}, {"Out": result}, **attrs)


def pooled(source, result, kind, size, **attrs):
    return unary("pool2d", source, result, pooling_type=kind, ksize=size, strides=size, **attrs)


def convolved(source, weight, result, **attrs):
    return step("conv2d", {"Input": source, "Filter": weight}, {"Output": result}, **attrs)


def network(parameters, ops):
    """A head on a stem whose `features` are [2, 8, 4, 8]."""
    statistics = ["Scale", "Bias", "Mean", "Variance"]
    stem = [
        convolved("x", "stem", "edges", paddings=[1, 1], strides=[2, 2]),
        step("batch_norm", {"X": "edges", **{name: name for name in statistics}}, {"Y": "normal"}),
        unary("hard_swish", "normal", "features"),
    ]
    weights = [parameter("stem", 8, 3, 3, 3), *(parameter(n, 8, low=0.5) for n in statistics)]
    return {"vars": [var("x", [-1, 3, -1, -1]), *weights, *parameters], "ops": stem + ops}


def classifier():
    return network(
        [parameter("depthwise", 8, 1, 3, 3), parameter("classes", 8, 5)],
        [
            pooled("features", "row", "max", [4, 2]),
            convolved("row", "depthwise", "mixed", paddings=[1, 1], groups=8),
            pooled("mixed", "mean", "avg", [1, 1], global_pooling=True),
            step("mul", {"X": "mean", "Y": "classes"}, {"Out": "logits"}),
            unary("softmax", "logits", "y"),
        ],
    )


def segmenter():
    return network(
        [],
        [
            pooled("features", "bins", "avg", [3, 3], adaptive=True),
            unary("bilinear_interp_v2", "bins", "context", out_h=4, out_w=8),
            unary("reduce_max", "features", "peak", dim=[1], keep_dim=True),
            step("elementwise_mul", {"X": "context", "Y": "peak"}, {"Out": "attended"}),
            unary("nearest_interp_v2", "attended", "large", scale=[2.0, 2.0], align_corners=False),
            unary("softmax", "large", "y", axis=1),
        ],
    )


def recogniser():
    return network(
        [parameter("gain", 8), parameter("shift", 8), parameter("letters", 8, 11)],
        [
            pooled("features", "row", "avg", [4, 1]),
            unary("squeeze2", "row", "line", axes=[2]),
            unary("transpose2", "line", "steps", axis=[0, 2, 1]),
            step(
                "layer_norm",
                {"X": "steps", "Scale": "gain", "Bias": "shift"},
                {"Y": "scaled"},
                begin_norm_axis=2,
            ),
            step("matmul_v2", {"X": "scaled", "Y": "letters"}, {"Out": "logits"}),
            unary("softmax", "logits", "y"),
        ],
    )


def in_onnxruntime(model):
    return run(session(model), {"x": IMAGE})["y"]


def in_opencv(model):
    cv2 = pytest.importorskip("cv2")
    net = cv2.dnn.readNetFromONNX(np.frombuffer(model.SerializeToString(), np.uint8))
    net.setInput(IMAGE)
    return net.forward()


def in_openvino(model, feeds=IMAGE):
    core = pytest.importorskip("openvino").Core()
    network = core.read_model(model.SerializeToString())
    return core.compile_model(network, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(feeds)[0]


def fixed(program, opset):
    return paddleops.convert(program, opset=opset, portable=True, input_shapes={"x": IMAGE.shape})


@pytest.mark.parametrize("runtime", [in_onnxruntime, in_opencv, in_openvino])
@pytest.mark.parametrize("opset", [11, 13, 18])
@pytest.mark.parametrize("program", [classifier, segmenter, recogniser])
def test_results_are_the_references(program, opset, runtime):
    want = paddleops.run_reference(program(), {"x": IMAGE})["y"]
    np.testing.assert_allclose(runtime(fixed(program(), opset)), want, atol=1e-4, strict=True)


@pytest.mark.parametrize("program", [classifier, segmenter, recogniser])
def test_strict_compilers_find_only_constant_parameters(program):
    graph = fixed(program(), 18).graph
    constants = {"", *(tensor.name for tensor in graph.initializer)}
    for node in graph.node:
        assert node.op_type not in ("If", "Loop", "NonZero", "Shape")
        if node.op_type in ("Pad", "Reshape", "Resize", "Slice", "Squeeze", "Unsqueeze"):
            assert node.input[1:]
            assert constants.issuperset(node.input[1:])


def test_int8_weights_do_not_overflow_in_openvino():
    source = CORPUS / "slim-ptq2x-cnn"
    recorded = np.load(source / "run0.npz")
    got = in_openvino(paddleops.convert(source, portable=True), recorded_feeds(recorded))
    np.testing.assert_allclose(got, recorded["out:0"], rtol=1e-4, atol=2e-5)


def test_detections_keep_their_order_in_openvino():
    feeds = {"boxes": boxes(2, 40), "scores": scores(2, 3, 40)}
    limits = {"score_threshold": 0.1, "nms_top_k": 30, "keep_top_k": 20}
    program = {
        "vars": [var(name, list(x.shape)) for name, x in feeds.items()],
        "ops": [
            step("multiclass_nms3", {"BBoxes": "boxes", "Scores": "scores"}, {"Out": "y"}, **limits)
        ],
    }
    got = in_openvino(paddleops.convert(program, portable=True), feeds)
    np.testing.assert_array_equal(got, paddleops.run_reference(program, feeds)["y"], strict=True)


def test_a_constant_that_takes_many_steps_is_still_folded():
    doublings = [
        step("elementwise_add", {"X": f"w{i}", "Y": f"w{i}"}, {"Out": f"w{i + 1}"})
        for i in range(30)
    ]
    scaling = step("elementwise_mul", {"X": "x", "Y": "w30"}, {"Out": "y"})
    program = {
        "vars": [var("x", [-1, 3, 8, 16]), parameter("w0", 8, 16)],
        "ops": [*doublings, scaling],
    }
    model = fixed(program, 18)
    assert [node.op_type for node in model.graph.node] == ["Mul"]
    want = paddleops.run_reference(program, {"x": IMAGE})["y"]
    np.testing.assert_array_equal(in_onnxruntime(model), want)
