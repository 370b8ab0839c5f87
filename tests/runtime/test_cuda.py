"""What `inspect --provider cuda` says, and `--target cuda` by it. None of this needs a GPU."""

import json
from functools import partial

import pytest
from click.testing import CliRunner
from onnx import TensorProto, helper

import paddleops
from paddleops import cli
from paddleops.converter.export.build import build
from paddleops.converter.export.targets import target_for
from paddleops.converter.reference import evaluate
from paddleops.converter.runtime import providers
from support.harness import assert_close, canonical, case, floats, ints, run, session, table_cases
from support.programs import CORPUS, MODELS, step, var
from support.recordings import RECORDINGS
from support.stand_ins import STAND_INS

FLOAT, INT32 = TensorProto.FLOAT, TensorProto.INT32
CUDA = target_for(target="cuda")
HEAVY = {"Conv", "ConvTranspose", "Einsum", "Gemm", "GRU", "LSTM", "MatMul", "RNN", "Loop", "Scan"}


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


def heavy_fallbacks(model):
    return [(op, why) for op, why in reasons(model) if op in HEAVY or "Integer" in op]


def assert_stays_and_is_right(case):
    model = build(case.program(True), CUDA).whole()
    assert heavy_fallbacks(model) == []
    expected = evaluate(case.program(False), case.feeds)
    for name, got in run(session(model), case.feeds).items():
        assert_close(got, expected[name], name)


@pytest.mark.parametrize("name", ["Generated GRU tagger", "Generated LSTM classifier"])
def test_the_target_keeps_the_layers_that_cudnn_lacks(name):
    program, feeds = STAND_INS[name]()
    default, model = paddleops.convert(program), paddleops.convert(program, target="cuda")
    assert heavy_fallbacks(default)
    assert heavy_fallbacks(model) == []
    for got, want in zip(*(run(session(x), feeds).values() for x in (model, default)), strict=True):
        assert_close(got, want)


@pytest.mark.parametrize("paddings", [[0, 2, 1, 1], [2, 0, 0, 1]])
def test_the_target_keeps_a_transposed_convolution_with_uneven_pads(paddings):
    operands = {"Input": floats(1, 2, 4, 4), "Filter": floats(2, 3, 3, 3)}
    uneven = case("conv2d_transpose", **operands, paddings=paddings, strides=[2, 2], dynamic=[2])
    assert heavy_fallbacks(build(uneven.program(False)).whole())
    assert_stays_and_is_right(uneven)


def test_the_target_refuses_a_product_of_integers():
    product = canonical("matmul", ints(2, 3), ints(3, 2))
    with pytest.raises(paddleops.Error, match=r"matmul.*no MatMul of int64.*leave out --target"):
        build(product.program(False), CUDA)


@pytest.mark.parametrize(
    "name", [name for name, x in table_cases().items() if "recurrent" in name and not x.refused]
)
def test_the_target_keeps_every_recurrent_layer(name):
    assert_stays_and_is_right(table_cases()[name])


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, x in RECORDINGS.items() if not x.refused])
def test_the_target_keeps_or_refuses_every_recorded_case(name):
    try:
        model = paddleops.convert(RECORDINGS[name].model, target="cuda")
    except paddleops.Error as error:
        assert "CUDA has no" in str(error)
        pytest.skip(str(error))
    assert heavy_fallbacks(model) == []
    RECORDINGS[name].assert_reproduced_by(partial(run, session(model)))
