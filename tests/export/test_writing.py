"""External data, metadata, PaddleX's folders, and writes that fail."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
import pytest

import paddleops
from paddleops.converter.export import writing
from support.harness import floats
from support.programs import CORPUS, PIR, SEPARATE, convolution, copy_of, pooling, saved, step, var


def linear(seed=0, width=6):
    table = var("w", [100, width], value=floats(100, width, seed=seed).tolist())
    return {
        "vars": [var("x", [-1, 100]), table],
        "ops": [step("mul", {"X": "x", "Y": "w"}, {"Out": "y"})],
    }


def metadata_of(model):
    return {entry.key: entry.value for entry in model.metadata_props}


def test_external_data_when_asked_for_and_when_needed(tmp_path, monkeypatch):
    paddleops.convert(linear(1), tmp_path / "model.onnx", external_data=True)
    monkeypatch.setattr(writing, "_MOST_INLINE_BYTES", 1000)
    paddleops.convert(linear(2), tmp_path / "model.onnx")
    sizes = {path.name: path.stat().st_size for path in tmp_path.iterdir()}
    assert sizes.pop("model.onnx.data") == 2400
    assert sizes.pop("model.onnx") < 1000
    assert not sizes
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    assert paddleops.validate(linear(2), tmp_path / "model.onnx").ok


def test_saved_weights_are_copied_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_FEWEST_EXTERNAL_BYTES", 1)
    monkeypatch.setattr(writing, "_CHUNK", 7)
    paddleops.convert(CORPUS / "ops-3x-linear-3d", tmp_path / "model.onnx", external_data=True)
    stored = onnx.load(tmp_path / "model.onnx").graph.initializer
    inline = paddleops.convert(CORPUS / "ops-3x-linear-3d").graph.initializer
    assert [tensor.raw_data for tensor in stored] == [tensor.raw_data for tensor in inline]


@pytest.mark.parametrize("external_data", [False, True])
@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failure_at_any_step_leaves_a_whole_model(tmp_path, monkeypatch, external_data, fault):
    path, real_replace = tmp_path / "model.onnx", Path.replace
    for steps in range(3 if external_data else 1):
        paddleops.convert(linear(1), path, external_data=external_data)
        allowed = iter(range(steps))

        def failing(partial, target, allowed=allowed):
            if next(allowed, None) is None:
                raise fault
            return real_replace(partial, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing)
            with pytest.raises((KeyboardInterrupt, paddleops.Error)):
                paddleops.convert(linear(2), path, external_data=external_data)
        assert paddleops.validate(linear(2 if steps == 2 else 1), path).ok
        assert not list(tmp_path.glob("*.partial"))


def test_ctrl_c_just_after_the_new_model_is_in_place(tmp_path, monkeypatch):
    path, real_replace = tmp_path / "model.onnx", Path.replace

    def interrupted(partial, target):
        real_replace(partial, target)
        if target.name == path.name:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        paddleops.convert(linear(), path, external_data=True)
    assert paddleops.validate(linear(), path).ok


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("external_data", [False, True])
def test_a_full_disk_changes_nothing(tmp_path, external_data):
    resource = pytest.importorskip("resource")
    paddleops.convert(linear(1), tmp_path / "model.onnx", external_data=external_data)
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(paddleops.Error, match=r"cannot write .*model\.onnx.*File too large"):
            paddleops.convert(linear(2), tmp_path / "model.onnx", external_data=external_data)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


# Kills a conversion before each call that changes the disk, in turn, and keeps what each one left.
KILLED_AT_EACH_STEP = """
import itertools, os, shutil, signal, sys, paddleops
source, old, external_data = sys.argv[1:]
paddleops.convert(source, f"{old}.onnx", external_data=True)  # so that no child has to import
for last in itertools.count():
    folder = shutil.copytree(old, f"{old}-{last:04}")
    if os.fork() == 0:
        steps = itertools.count()
        def kill(frame, event, function):
            names = ("write", "fsync", "replace", "link", "unlink")
            if event == "c_call" and function.__name__ in names and next(steps) == last:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.setprofile(kill)
        paddleops.convert(source, f"{folder}/model.onnx", external_data=external_data == "True")
        os._exit(0)
    if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
        sys.exit(status)
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("external_data", [False, True])
def test_a_kill_at_any_step_leaves_the_old_model_or_the_new(tmp_path, external_data):
    def result(model):
        return paddleops.Session(model).run({"x": floats(1, 100)})["y"].tobytes()

    paddleops.convert(linear(1), tmp_path / "out" / "model.onnx", external_data=external_data)
    arguments = [saved(linear(2), tmp_path), tmp_path / "out", str(external_data)]
    subprocess.run([sys.executable, "-c", KILLED_AT_EACH_STEP, *arguments], check=True)
    ages = {result(paddleops.convert(linear(seed))): seed for seed in (1, 2)}
    left = [ages[result(path)] for path in sorted(tmp_path.glob("out-*/model.onnx"))]
    assert left == sorted(left)
    assert left.count(1) >= 3
    assert left.count(2) >= 2


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("name", "file"),
    [(PIR, "model.json"), (PIR, "model.pdiparams"), (PIR, "inference.yml"), (SEPARATE, "fc_0.b_0")],
)
def test_an_output_that_is_an_input_is_refused(tmp_path, name, file, link):
    folder = copy_of(name, tmp_path)
    (folder / "inference.yml").write_text("Global: {}")
    before, outputs = contents(folder), [folder / ".." / folder.name / file]
    if link:
        link(folder / file, tmp_path / "a.onnx")
        link(folder / file, tmp_path / "b.onnx.data")
        outputs = [tmp_path / "a.onnx", tmp_path / "b.onnx"]
    for output in outputs:
        with pytest.raises(paddleops.Error, match="one of the input files"):
            paddleops.convert(folder, output, external_data=True)
    assert contents(folder) == before


def test_conversions_in_threads_give_the_same_bytes():
    programs = [convolution(), pooling(), linear()] * 8
    with ThreadPoolExecutor(6) as pool:
        models = list(pool.map(paddleops.convert, programs))
    assert models == list(map(paddleops.convert, programs))


def test_metadata_is_stored_as_text():
    assert metadata_of(paddleops.convert(linear(), metadata={"作者": "a=b\n"})) == {"作者": "a=b\n"}
    with pytest.raises(paddleops.Error, match="reserved"):
        paddleops.convert(linear(), metadata={"paddleops.edits": "{}"})


def test_characters_come_from_inference_yml_as_they_are_written(tmp_path, caplog):
    config = "PostProcess:\n  character_dict:\n  - 0\n  - n\n  - '~'\n  - 汉\n"
    (tmp_path / "inference.yml").write_text(config, "utf-8")
    assert metadata_of(paddleops.convert(saved(linear(), tmp_path))) == {"character": "0\nn\n~\n汉"}
    assert not caplog.text
    paddleops.convert(saved(linear(width=9), tmp_path))
    assert "4 characters, which suits an output 5 or 6 wide, but the model's is 9" in caplog.text


def test_a_folder_gets_what_paddlex_loads(tmp_path):
    source = shutil.copytree(CORPUS / "ops-3x-linear-3d", tmp_path / "source")
    (source / "inference.yml").write_text("Global: {model_name: any}")
    (source / "scaler.pkl").write_bytes(b"never unpickled")
    paddleops.convert(source, f"{tmp_path}/new/")
    paddleops.convert(source, source)
    for folder in (tmp_path / "new", source):
        assert paddleops.validate(source, folder / "inference.onnx").ok
        assert (folder / "scaler.pkl").read_bytes() == b"never unpickled"
        assert (folder / "inference.yml").read_text() == "Global: {model_name: any}"


@pytest.mark.parametrize("width", [0, 1, 41, 6000])
def test_a_file_holds_the_model_that_is_returned(tmp_path, width):
    """These widths take one, two, three and four bytes to state a length."""
    program = linear(width=1)
    program["vars"][1] = var("w", [100, width], persistable=True)
    params = {"w": floats(width, 100).T}
    paddleops.convert(program, tmp_path / "model.onnx", params=params)
    assert onnx.load(tmp_path / "model.onnx") == paddleops.convert(program, params=params)
