"""`inspect` of an ONNX file, and of a program that has no weights."""

import json

import onnx
import pytest
from onnx import TensorProto, helper

import paddleops
from support.programs import (
    COMBINED,
    CORPUS,
    PDMODEL,
    PIR,
    command,
    convolution,
    copy_of,
    pooling,
    saved,
)


def test_an_onnx_file_shows_its_interface_opsets_and_metadata(tmp_path):
    metadata = {"[bold]key": "a\n\x1b[2J" + "b" * 300}
    path = tmp_path / "model"
    paddleops.convert(pooling(), path, opset=17, metadata=metadata)
    summary = json.loads(command("inspect", path, "--json").stdout)
    assert summary == paddleops.inspect(path)
    assert summary["inputs"][0] == {"name": "x", "dtype": "float32", "shape": ["x_dim0", 1]}
    assert [x["name"] for x in summary["outputs"]] == ["weights", "total", "weights.lod0"]
    assert summary["opsets"]["ai.onnx"] == 17
    assert summary["metadata"].items() >= metadata.items()
    assert paddleops.inspect(onnx.load(path))["inputs"] == summary["inputs"]
    shown = command("inspect", path).stdout
    for text in ("ai.onnx 17", "float32[x_dim0, 1]", "[bold]key", r"a\n\x1b[2Jb", "306 characters"):
        assert text in shown


def test_another_tools_model_need_not_load(tmp_path):
    weight = helper.make_tensor("w", TensorProto.FLOAT, [1], [1])
    weight.external_data.add(key="location", value="lost.data")
    inputs = [
        helper.make_tensor_value_info("w", TensorProto.FLOAT, [1]),
        helper.make_tensor_value_info("text", TensorProto.STRING, [None, 0]),
    ]
    output = helper.make_tensor_sequence_value_info("y", TensorProto.FLOAT, None)
    node = helper.make_node("Zig", ["text", "w"], ["y"], domain="theirs")
    model = helper.make_model(helper.make_graph([node], "g", inputs, [output], [weight]))
    onnx.save(model, tmp_path / "m.onnx")
    summary = paddleops.inspect(tmp_path / "m.onnx")
    assert summary["inputs"] == [{"name": "text", "dtype": "string", "shape": [-1, 0]}]
    assert summary["outputs"] == [{"name": "y", "dtype": "sequence", "shape": None}]
    result = command("inspect", tmp_path / "m.onnx")
    assert "theirs.Zig" in result.stdout
    assert "lost.data, which holds weights of the model, is missing" in result.stderr


def test_a_damaged_onnx_file_and_flags_for_paddle_are_refused(tmp_path):
    path = tmp_path / "m.onnx"
    paddleops.convert(convolution(), path)
    assert "--vars is for a Paddle model" in command("inspect", path, "--vars").stderr
    for size, message in ((100, "it is not an ONNX file"), (13, "it has no outputs")):
        path.write_bytes(path.read_bytes()[:size])
        with pytest.raises(paddleops.Error, match=message):
            paddleops.inspect(path)


@pytest.mark.parametrize("name", [COMBINED, PDMODEL, PIR])
def test_a_program_without_weights_is_shown(tmp_path, name):
    folder, whole = copy_of(name, tmp_path), paddleops.inspect(CORPUS / name)
    next(folder.glob("*params*")).unlink()
    bare = paddleops.inspect(folder, variables=True)
    assert (bare["inputs"], bare["ops"]) == (whole["inputs"], whole["ops"])
    assert bare["weights"] == {"tensors": whole["weights"]["tensors"], "bytes": None}
    assert [x["dtype"] for x in bare["outputs"]] == [x["dtype"] for x in whole["outputs"]]
    assert "its weights are missing" in bare["refusal"]
    assert "weights (not found)" in command("inspect", folder).stdout
    assert command("inspect", folder, "--params", tmp_path / "none").exit_code == 1


def test_a_typed_program_without_its_npz_is_shown(tmp_path):
    program = convolution() | {"params": "weights.npz"}
    del program["vars"][1]["value"]
    summary = paddleops.inspect(saved(program, tmp_path))
    assert summary["ops"] == {"conv2d": 1, "maxout": 1}
    assert "weights.npz: there is no such file" in summary["refusal"]
