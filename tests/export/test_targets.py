"""Choosing a target."""

from dataclasses import replace

import pytest
from click.testing import CliRunner

import paddleops
from paddleops.cli import main
from paddleops.converter.export.targets import TARGETS
from support.programs import MODELS

SOURCE = MODELS / "conv_maxout.json"
SIZES = {"image": [1, 1, 32, 32]}


def metadata(model):
    return {entry.key: entry.value for entry in model.metadata_props}


@pytest.mark.parametrize("name", TARGETS)
def test_the_file_records_its_target(name):
    model = paddleops.convert(SOURCE, target=name.upper(), input_shapes=SIZES)
    assert metadata(model)["paddleops.target"] == name


def test_onnxruntime_is_the_default():
    assert paddleops.convert(SOURCE, target="onnxruntime").graph == paddleops.convert(SOURCE).graph


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "tensorrr"], "Did you mean 'tensorrt'"),
        (["--target", ""], "must be one of"),
        (["--target", "portable"], "Use --portable"),
        (["--target", "cuda", "--portable"], "not both"),
        (["--target", "cuda", "--deploy_backend", "tensorrt"], "both name the target"),
    ],
)
def test_a_bad_target_is_refused_and_nothing_is_written(flags, message, tmp_path):
    result = CliRunner().invoke(main, ["convert", str(SOURCE), str(tmp_path / "m.onnx"), *flags])
    assert result.exit_code == 1
    assert message in result.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("backend", "options"), [("tensorrt", {"target": "tensorrt"}), ("others", {"portable": True})]
)
def test_deploy_backend_chooses_the_target(backend, options, tmp_path):
    flags = ["convert", str(SOURCE), str(tmp_path / "m.onnx"), "--deploy_backend", backend]
    assert CliRunner().invoke(main, flags).exit_code == 0
    paddleops.convert(SOURCE, tmp_path / "n.onnx", **options)
    assert (tmp_path / "m.onnx").read_bytes() == (tmp_path / "n.onnx").read_bytes()


def test_an_obstacle_is_refused_with_its_paddle_op(monkeypatch):
    def no_conv(node):
        return "it has no Conv" if node.op_type == "Conv" else None

    monkeypatch.setitem(TARGETS, "cuda", replace(TARGETS["cuda"], obstacle=no_conv))
    with pytest.raises(paddleops.Error, match=r"conv2d.*--target cuda cannot take it: it has no"):
        paddleops.convert(SOURCE, target="cuda")
