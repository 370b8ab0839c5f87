"""`convert --all`: what it finds, where it writes, and what it survives."""

import os
import shutil
import signal
import subprocess
import sys

import onnx
import pytest

import paddleops
from paddleops.converter.formats.tree_search import find_all
from support.programs import COMBINED, CORPUS, PDMODEL, PIR, command, pooling, saved, step, var

POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs links and signals")


@pytest.fixture(autouse=True)
def zoo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "zoo").mkdir()
    return tmp_path / "zoo"


def files_in(folder):
    return sorted(x.relative_to(folder).as_posix() for x in folder.rglob("*") if x.is_file())


def places(folder):
    return [finding.problem or finding.place.as_posix() for finding in find_all(folder)]


def one_op(op_type):
    return {"vars": [var("x", [2])], "ops": [step(op_type, {"X": "x"}, {"Out": "y"})]}


def test_the_tree_is_mirrored_and_failures_do_not_stop_it(zoo):
    saved(one_op("[red]zig\x1b"), zoo, "[bold]bad.json")
    saved(pooling(), zoo, "pooling.json")
    saved(pooling(), zoo, "taken.json")
    shutil.copytree(CORPUS / COMBINED, zoo / "old" / "conv")
    shutil.copytree(CORPUS / PIR, zoo / "paddlex")
    (zoo / "paddlex" / "inference.yml").write_text("Global: {}")
    shutil.make_archive(zoo / "packed", "gztar", CORPUS / PDMODEL)
    out = zoo / "onnx"
    (out / "taken.onnx").mkdir(parents=True)

    result = command("convert", zoo, out, "--all", "--validate", "--opset", 17)
    assert result.exit_code == 1
    assert files_in(out) == [
        *("old/conv/model.onnx", "packed/model.onnx"),
        *("paddlex/inference.onnx", "paddlex/inference.yml", "pooling.onnx"),
    ]
    assert onnx.load(out / "pooling.onnx") == paddleops.convert(zoo / "pooling.json", opset=17)
    rows = {line.split()[0]: line for line in result.stdout.splitlines()}
    assert "[red]zig" in rows["[bold]bad.json"]
    assert "it is a folder" in rows["taken.json"]
    assert "validated" in rows[f"packed.tar.gz{os.sep}model.pdmodel"]
    assert result.stdout.endswith("4 converted, 2 failed.\n")
    assert "\x1b" not in result.output


def test_an_archive_in_an_archive_converts(zoo, tmp_path):
    shutil.make_archive(zoo / "inner", "zip", CORPUS / PDMODEL)
    archive = shutil.make_archive("outer", "tar", zoo)
    result = command("convert", archive, "out", "--all")
    assert (result.exit_code, files_in(tmp_path / "out")) == (0, ["inner/model.onnx"])
    assert f"inner.zip{os.sep}model.pdmodel" in result.stdout


def test_archives_nest_only_so_deep(zoo):
    saved(pooling(), zoo)
    for level in range(4):
        archive = shutil.make_archive(f"level{level}", "zip", zoo)
        shutil.rmtree(zoo)
        zoo.mkdir()
        shutil.move(archive, zoo)
    (problem,) = places(zoo)
    assert problem.startswith(f"{zoo / 'level3.zip/level2.zip/level1.zip/level0.zip'}: archives")


def test_names_that_would_clash_are_kept_whole(zoo):
    for name in (PDMODEL, PIR):
        shutil.copytree(CORPUS / name, zoo / "net", dirs_exist_ok=True)
    shutil.make_archive(zoo / "net", "tar", CORPUS / COMBINED)
    assert places(zoo) == ["net/model_json", "net/model_pdmodel", "net_tar/model"]


def test_what_failed_to_download_is_reported(zoo):
    (zoo / "det.tar").write_text("<html>404</html>")
    (zoo / "det.tar.md5").write_text("0")
    (zoo / "inference.json").write_text("version https://git-lfs.github.com/spec/v1")
    (zoo / "rec.pdmodel").write_text("damaged")
    first, second, problem = places(zoo)
    assert (first, second) == ("inference", "rec")
    assert "det.tar: it is a web page" in problem


@POSIX
def test_links_neither_loop_nor_lead_out(zoo, tmp_path, caplog):
    (zoo / "a").mkdir()
    saved(pooling(), zoo / "a")
    (zoo / "a" / "loop").symlink_to(zoo)
    (zoo / "itself").symlink_to(zoo / "itself")
    (zoo / "outside").symlink_to(CORPUS / PIR)
    (zoo / "stray.json").symlink_to(saved(pooling(), tmp_path))
    problem, found = places(zoo)
    assert ("leads outside" in problem, found) == (True, "a/program")
    assert "outside is passed over" in caplog.text


@POSIX
def test_one_model_never_replaces_another(zoo, tmp_path):
    saved(one_op("relu"), zoo, "a.json")
    saved(one_op("tanh"), zoo, "b.json")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "b.onnx").symlink_to("a.onnx")
    assert "a.json was converted to it" in command("convert", zoo, "out", "--all").stdout
    assert onnx.load("out/a.onnx").graph.node[0].op_type == "Relu"


PLUGIN = """
import os, signal, time
from paddleops.converter.commands import conversion
from paddleops.plugin import lowers

@lowers("unused")  # a plugin must define an op
def unused(x):
    return x

def build(program, *arguments, real=conversion._build):
    name = os.path.basename(program.source)
    if name == "bug.json":
        raise KeyError("zig")
    if name == "huge.json":
        raise MemoryError
    if name == "killed.json":
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "slow.json":
        print("started", flush=True)
        time.sleep(60)
    return real(program, *arguments)

conversion._build = build
"""


def start(zoo, names):
    """In a process of its own, with a plugin that makes these models fail."""
    for name in names:
        saved(one_op("relu"), zoo, f"{name}.json")
    (zoo / "faults.py").write_text(PLUGIN)
    script = "from paddleops.cli import convert; convert()"
    arguments = [sys.executable, "-c", script, zoo, "out", "--all", "--plugin", zoo / "faults.py"]
    return subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


@POSIX
def test_a_bug_a_lack_of_memory_or_a_crash_ends_one_model(zoo, tmp_path):
    process = start(zoo, ["bug", "huge", "killed", "last"])
    _, bug, huge, killed, last, total = process.communicate()[0].splitlines()
    assert "paddleops has a bug" in bug
    assert "not enough memory" in huge
    assert "was killed" in killed
    assert ("converted" in last, total) == (True, "1 converted, 3 failed.")
    assert (process.returncode, files_in(tmp_path / "out")) == (1, ["last.onnx"])


@POSIX
def test_ctrl_c_stops_it_and_shows_what_is_done(zoo, tmp_path):
    process = start(zoo, ["first", "slow", "third"])
    assert process.stdout.readline() == "started\n"
    os.killpg(process.pid, signal.SIGINT)
    stdout, stderr = process.communicate()
    assert stdout.endswith("1 converted, 0 failed.\n")
    assert ("Aborted" in stderr, "Traceback" in stderr) == (True, False)
    assert (process.returncode, files_in(tmp_path / "out")) == (1, ["first.onnx"])


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("zoo out --params w", 2, "--params is for one model"),
        ("zoo out --outputs y", 2, "--outputs is for one model"),
        ("zoo out --int8 --calibrate c.npz", 2, "--calibrate is for one model"),
        ("zoo out --opset 99", 1, "the opset must be"),
        ("zoo out --target tenserrt", 1, "Did you mean 'tensorrt'"),
        ("zoo out --plugin none.py", 1, "none.py"),
        ("zoo out.onnx", 1, "not one .onnx file"),
        ("zoo zoo/program.json/out", 1, "program.json is a file"),
        ("zoo -", 1, "standard output"),
        ("zoo/program.json out", 1, "it is not a folder"),
        ("nowhere out", 1, "no such folder"),
        ("zoo/empty out", 1, "there is no Paddle program in it"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(zoo, arguments, status, message):
    saved(pooling(), zoo)
    (zoo / "empty").mkdir()
    result = command("convert", *arguments.split(), "--all")
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert ([*zoo.parent.iterdir()], files_in(zoo)) == ([zoo], ["program.json"])
