"""No command loses a user's file, widens its permissions, or mixes up two models' files."""

import os
import shlex
import shutil
import stat
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import paddleops
from paddleops.converter.export import writing
from paddleops.converter.ops import Lowering
from paddleops.converter.storage.npz import read_npz, write_npz
from support.harness import floats
from support.programs import CORPUS, PDMODEL, as_bytes, command, pooling, saved, step, var


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    """The current folder, with a Paddle model, an ONNX model and inputs for it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(writing, "_FEWEST_EXTERNAL_BYTES", 1)
    Path("net").mkdir()
    for suffix in ("pdmodel", "pdiparams"):
        shutil.copy(CORPUS / PDMODEL / f"model.{suffix}", f"net/v1.{suffix}")
    paddleops.convert("net", "old.onnx")
    np.savez("in.npz", x=floats(2, 3, 4))


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(message, *arguments):
    before = contents()
    result = command(*arguments)
    assert result.exit_code == 1
    assert message in result.stderr
    assert contents() == before


@pytest.mark.parametrize(
    "content",
    [(CORPUS / PDMODEL / "model.pdmodel").read_bytes(), b"notes", b"\x08\x01\x12\x00"],
    ids=["Paddle", "text", "another protobuf"],
)
def test_a_file_of_another_kind_is_kept(content):
    Path("v2.pdmodel").write_bytes(content)
    Path("link.onnx").symlink_to("v2.pdmodel")
    for output in ("v2.pdmodel", "link.onnx"):
        assert_refused("is not an ONNX model", "convert", "net/v1.pdmodel", output)
        assert_refused("is not an .npz file", "run", "old.onnx", "in.npz", output)
    with pytest.raises(paddleops.Error, match="is not an ONNX model"):
        paddleops.export("net/v1.pdmodel", "net/v1.pdiparams", "v2.pdmodel")


def test_a_zip_of_other_files_is_no_npz():
    shutil.make_archive("net", "zip", "net")
    assert_refused("is not an .npz file", "run", "old.onnx", "in.npz", "net.zip")


@pytest.mark.parametrize(
    ("arguments", "suffix"), [(["convert", "net"], "onnx"), (["run", "old.onnx", "in.npz"], "npz")]
)
def test_an_empty_file_or_one_of_the_same_kind_is_replaced(arguments, suffix):
    Path("bare").touch()
    Path(f"damaged.{suffix.upper()}").write_text("cut short")
    for output in ("bare", "bare", f"damaged.{suffix.upper()}"):
        assert command(*arguments, output).exit_code == 0
        assert Path(output).read_bytes() == Path("bare").read_bytes() != b""


def test_external_data_replaces_only_external_data():
    Path("train.data").write_text("1,2,3")
    assert_refused("is not the external data of", "convert", "net", "train", "--external-data")
    for _ in range(2):
        assert command("convert", "net", "bare", "--external-data").exit_code == 0


def test_every_input_is_kept_whatever_its_name():
    Path("keys.onnx").write_text("a\nb")
    assert_refused("input files", "convert", "net", "keys.onnx", "--metadata", "k=@keys.onnx")
    plugin = "from paddleops.plugin import lowers\n@lowers('zig')\ndef zig(x): return x"
    Path("ops.onnx").write_text(plugin)
    Path("ops.py").symlink_to("ops.onnx")
    assert_refused("input files", "convert", "net", "ops.onnx", "--plugin", "ops.py")
    assert_refused("input files", "run", "old.onnx", "in.npz", "in.npz")


def test_a_saved_culprit_does_not_replace_the_feed():
    wrong = pooling()
    wrong["ops"][1]["attrs"]["pooltype"] = "MAX"
    paddleops.convert(wrong, "wrong.onnx")
    np.savez("inputs.npz", **{"x": [[1.0], [2.0]], "x.lod0": [0, 2]})
    source, before = saved(pooling(), Path("net")), contents()
    result = command(
        "validate", source, "wrong.onnx", "--feed", "inputs.npz", "--save-culprit", "."
    )
    assert "one of the input files" in result.output
    assert contents() == before


@pytest.mark.parametrize(
    "start",
    [["convert", "net"], ["run", "old.onnx", "in.npz"], ["validate", "net", "--save-culprit"]],
    ids=lambda start: start[0],
)
def test_a_dash_is_no_output(start):
    assert_refused("cannot be '-'", *start, "-")


@pytest.mark.parametrize("flags", [[], ["--external-data"]])
@pytest.mark.parametrize("output", ["old.onnx", "new.onnx", "folder/"])
def test_a_failed_validation_writes_nothing(monkeypatch, output, flags):
    Path("net/inference.yml").write_text("Global: {}")
    assert command("convert", "net", "old.onnx", "--validate", *flags).exit_code == 0
    real = Lowering.outputs

    def negated(*arguments):
        return {name: -value for name, value in real(*arguments).items()}

    monkeypatch.setattr(Lowering, "outputs", negated)
    assert_refused("did not pass", "convert", "net", output, "--validate", *flags)


def test_a_model_that_cannot_be_validated_is_not_written():
    flags = ["--keep-op", "sequence_pool", "--validate"]
    program = pooling()
    program["vars"].append(var("total", [-1, 1]))
    assert_refused("not be validated", "convert", saved(program, Path()), "old.onnx", *flags)


@pytest.mark.parametrize("name", ["inference.yml", "scaler.pkl"])
def test_a_folder_keeps_no_stale_companion_and_loses_no_edited_one(name):
    Path("net", name).write_text("mean: 1")
    for _ in range(2):
        assert command("convert", "net", "out/").exit_code == 0
    Path("out", name).write_text("mean: 2")
    assert_refused("differs from the source's", "convert", "net", "out", "--fp16")
    assert_refused("the source has none", "convert", CORPUS / PDMODEL, "out", "--fp16")
    assert command("convert", "net", "out/inference.onnx").exit_code == 0
    assert Path("out", name).read_text() == "mean: 2"


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_writing_again_keeps_the_mode(mode):
    shutil.copy("in.npz", "out.npz")
    for name in ("old.onnx", "out.npz"):
        Path(name).chmod(mode)
    assert command("run", "old.onnx", "in.npz", "out.npz").exit_code == 0
    for flags in ([], ["--external-data"], ["--external-data", "--validate"]):
        assert command("convert", "net", "old.onnx", *flags).exit_code == 0
    for name in ("old.onnx", "old.onnx.data", "out.npz"):
        assert stat.S_IMODE(Path(name).stat().st_mode) == mode


@pytest.mark.parametrize(
    ("program", "weights"),
    [
        ("v2.pdmodel", "v1.pdiparams"),
        ("v1.1.pdmodel", "v11.pdiparams"),
        ("model.pdmodel", "best copy.pdiparams"),
        ("det_model", "rec_params"),
        ("v2.pdmodel", "v1/model.pdiparams"),
    ],
)
def test_weights_named_for_another_model_must_be_forced(program, weights):
    Path(weights).parent.mkdir(exist_ok=True)
    Path("net/v1.pdmodel").rename(program)
    Path("net/v1.pdiparams").rename(weights)
    with pytest.raises(paddleops.Error, match="goes with another model") as refusal:
        paddleops.convert(program)
    assert shlex.split(str(refusal.value).split(" add ")[1]) == ["--params", str(Path(weights))]
    assert as_bytes(program, params=weights) == as_bytes(CORPUS / PDMODEL)


@pytest.mark.parametrize("name", ["../../up", "/root", "a/../../b", "C:\\x", "C:x", ".."])
def test_a_name_does_not_lead_out_of_an_npz(name):
    program = {"vars": [var("x", [2])], "ops": [step("relu", {"X": "x"}, {"Out": name})]}
    paddleops.convert(program, "relu.onnx")
    np.savez("in.npz", x=[-1.0, 2.0])
    assert command("run", "relu.onnx", "in.npz", "out.npz").exit_code == 0
    with ZipFile("out.npz") as archive:
        (member,) = archive.namelist()
    assert set(member).isdisjoint("/\\:")
    assert read_npz(Path("out.npz"))[name].tolist() == [0, 2]


def test_usual_names_stay_as_they_are_and_none_collide():
    usual = ["save_infer_model/scale_0.tmp_0", "%12", "输出.lod0", "file", "%2Fx"]
    arrays = {name: np.array(n) for n, name in enumerate(["/x", *usual, "a", "a.npy", "a\0b"])}
    write_npz(Path("out.npz"), arrays)
    assert read_npz(Path("out.npz")) == arrays
    with np.load("out.npz") as loaded:
        assert [loaded[name] for name in usual] == [1, 2, 3, 4, 5]
