"""What `inspect --provider cuda` says. None of this needs a GPU."""

import json

import pytest
from click.testing import CliRunner
from onnx import TensorProto, helper

import paddleops
from paddleops import cli
from paddleops.converter.runtime import providers
from support.programs import CORPUS, MODELS, step, var

FLOAT, INT32 = TensorProto.FLOAT, TensorProto.INT32


def model_of(node, dtype=FLOAT, opset=18, **more):
    inputs = [helper.make_tensor_value_info(name, dtype, None) for name in node.input if name]
    graph = helper.make_graph([node], "main", inputs, [helper.make_empty_tensor_value_info("y")])
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("local", 1)]
    return helper.make_model(graph, opset_imports=opsets, **more)


def node_of(op_type, inputs="x", **attributes):
    return helper.make_node(op_type, list(inputs), ["y"], name="it", **attributes)


def reasons(model):
    return [(x["op"], x["reason"]) for x in paddleops.inspect(model, provider="cuda")["on_cpu"]]


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (model_of(node_of("ArgMax")), None),
        (model_of(node_of("ArgMax"), INT32), "no kernel for int32"),
        (model_of(node_of("Unique")), "no kernel"),
        (model_of(node_of("Elu"), opset=21), None),
        (model_of(node_of("Elu"), opset=22), "no kernel at opset 22"),
        (model_of(node_of("GRU", "xwr", linear_before_reset=1)), None),
        (model_of(node_of("GRU", "xwr")), "reset gate"),
        (model_of(node_of("LSTM", ["x", "w", "r", "", "", "", "", "p"])), "peepholes"),
        (model_of(node_of("LSTM", "xwr", activations=["Relu", "Tanh", "Tanh"])), "activations"),
        (model_of(node_of("ConvTranspose", "xw", pads=[1, 1, 1, 0])), "uneven"),
        (model_of(node_of("Mine", domain="local")), "custom op"),
    ],
)
def test_types_opsets_and_attributes_count(model, reason):
    found = reasons(model)
    assert [reason in text for _, text in found] == [True] if reason else found == []


def test_subgraphs_and_function_bodies_are_searched():
    inner = helper.make_node("ArgMax", ["x"], ["place"])
    side = helper.make_graph([inner], "side", [], [helper.make_empty_tensor_value_info("place")])
    body = [
        helper.make_node("Cast", ["x"], ["test"], to=TensorProto.BOOL),
        node_of("If", ["test"], then_branch=side, else_branch=side),
    ]
    function = helper.make_function("local", "F", ["x"], ["y"], body, [helper.make_opsetid("", 18)])
    model = model_of(node_of("F", domain="local"), INT32, functions=[function])
    assert reasons(model) == [("ArgMax", "no kernel for int32, int64")] * 2


@pytest.mark.parametrize("fp16", [False, True])
@pytest.mark.parametrize("name", ["conv_maxout", "region_proposals", "text_classifier"])
def test_the_examples_stay_on_the_gpu(name, fp16):
    assert reasons(paddleops.convert(MODELS / f"{name}.json", fp16=fp16)) == []


def test_output_padding_leaves_a_transposed_convolution_on_the_gpu():
    slots = {"Input": "x", "Filter": "w"}, {"Output": "y"}
    attributes = {"strides": [2, 2], "paddings": [1, 1], "output_padding": [1, 1]}
    program = {
        "vars": [var("x", [1, 2, 4, 4]), var("w", [2, 2, 3, 3])],
        "ops": [step("conv2d_transpose", *slots, **attributes)],
    }
    assert reasons(paddleops.convert(program)) == []


def test_the_command(tmp_path):
    path = tmp_path / "model.onnx"
    paddleops.convert(CORPUS / "sequence-lstm-reverse-peepholes-initial-state", path)
    command = ["inspect", str(path), "--provider", "cuda"]
    text = CliRunner().invoke(cli.main, command).output
    assert "peepholes" in text
    assert "would fall back to the CPU, by the kernels of onnxruntime-gpu" in text
    summary = json.loads(CliRunner().invoke(cli.main, [*command, "--json"]).output)
    assert {node["op"] for node in summary["on_cpu"]} == {"LSTM"}


@pytest.mark.parametrize(
    ("source", "provider", "message"),
    [
        (MODELS / "conv_maxout.json", "cuda", "not an ONNX"),
        (MODELS / "absent.onnx", "cuda", "No such file"),
        ({"ops": []}, "cuda", "Convert it first"),
        (model_of(node_of("Relu")), "openvino", "only CUDA"),
    ],
)
def test_bad_requests_are_refused(source, provider, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.inspect(source, provider=provider)


def test_the_clash_of_packages_is_recognised(monkeypatch):
    monkeypatch.setattr(providers.onnxruntime, "get_available_providers", lambda: ["CPU"])
    monkeypatch.setattr(providers.metadata, "distributions", lambda name: [name])
    with pytest.raises(paddleops.Error, match=r"(?s)installed over onnxruntime-gpu.*uninstall"):
        providers.provider_named("cuda")
