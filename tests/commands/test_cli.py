"""The commands: what they print, write and exit with."""

import inspect
import json
import shlex
import subprocess
import sys

import numpy as np
import onnx
import pytest
from click.testing import CliRunner

import paddleops
from paddleops.cli import main
from support.programs import MODELS, command, convolution, pooling, saved, step, var


@pytest.mark.parametrize("example", sorted(MODELS.glob("*.json")), ids=lambda path: path.stem)
@pytest.mark.parametrize("flags", [[], ["--portable"]])
def test_each_example_converts_and_validates(tmp_path, example, flags):
    result = command("convert", example, tmp_path / "model.onnx", "--validate", *flags)
    assert result.exit_code == 0
    assert "OK: the model matches" in result.stdout
    assert "Note" not in result.stdout
    assert ("Python custom ops" in result.stdout) == (not flags)


def test_the_file_holds_the_model_that_python_returns(tmp_path):
    paddleops.convert(convolution(), tmp_path / "new folder" / "model.onnx")
    assert onnx.load(tmp_path / "new folder" / "model.onnx") == paddleops.convert(convolution())


def test_a_refusal_writes_nothing_and_keeps_the_old_file(tmp_path):
    source, output = saved(pooling(lod_level=0), tmp_path), tmp_path / "model.onnx"
    result = command("convert", source, output)
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"{source}, op 0 (sequence_softmax)" in result.stderr
    assert list(tmp_path.iterdir()) == [source]
    output.write_text("old")
    assert command("convert", source, output).exit_code == 1
    assert output.read_text() == "old"


def test_the_source_is_never_overwritten(tmp_path):
    source = saved(pooling(), tmp_path)
    result = command("convert", tmp_path, source)
    assert (result.exit_code, json.loads(source.read_text())) == (1, pooling())
    assert "one of the input files" in result.stderr


def test_exit_statuses(tmp_path):
    assert command("validate").exit_code == 2
    missing = command("convert", tmp_path / "nothing", tmp_path / "model.onnx")
    assert missing.exit_code == 1
    assert "no such file or folder" in missing.stderr


def test_validate_prints_a_row_per_output_and_fails_on_a_mismatch(tmp_path):
    source, other = saved(pooling(), tmp_path), pooling()
    other["ops"][1]["attrs"]["pooltype"] = "MAX"
    paddleops.convert(other, tmp_path / "other.onnx")
    result = command("validate", source, tmp_path / "other.onnx")
    assert result.exit_code == 1
    assert all(
        word in result.stdout for word in ("range", "largest error", "tolerance", "MISMATCH")
    )
    report = json.loads(command("validate", source, tmp_path / "other.onnx", "--json").stdout)
    verdicts = {row["name"]: row["verdict"] for row in report["rows"]}
    assert verdicts == {"weights": "ok", "total": "mismatch", "weights.lod0": "ok"}


def test_run_and_validate_take_an_npz(tmp_path):
    source, model, inputs = saved(pooling(), tmp_path), tmp_path / "m.onnx", tmp_path / "in.npz"
    command("convert", source, model)
    np.savez(inputs, **{"x": [[1.0], [2.0], [4.0]], "x.lod0": [0, 1, 3]})
    assert command("run", model, inputs, tmp_path / "out.npz").exit_code == 0
    with np.load(tmp_path / "out.npz") as outputs:
        assert outputs["total"].tolist() == [[1], [6]]
        assert outputs["weights.lod0"].tolist() == [0, 1, 3]
    assert "1 to 6" in command("validate", source, model, "--feed", inputs).stdout
    assert "not a whole .npz" in command("run", model, source).stderr


def test_inspect_gives_python_that_feeds_the_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = saved(pooling(2), tmp_path)
    summary = json.loads(command("inspect", source, "--json").stdout)
    assert summary == paddleops.inspect(source)
    assert summary["inputs"] == [
        {"name": "x", "dtype": "float32", "shape": ["x_dim0", 1], "lod_level": 2}
    ]
    assert [output["lod_level"] for output in summary["outputs"]] == [2, 1]
    assert summary["ops"] == {"sequence_softmax": 1, "sequence_pool": 1}
    assert summary["example"] in command("inspect", source).stdout
    command("convert", source, "model.onnx")
    names = {}
    exec(summary["example"], names)
    assert names["outputs"]["total"][0].tolist() == [[5]]


def test_inspect_lists_what_is_unsupported_as_plain_text(tmp_path):
    program = convolution()
    program["ops"].append(step("[bold]zig", {"X": "y"}, {"Out": "y"}))
    result = command("inspect", saved(program, tmp_path))
    assert result.exit_code == 0
    assert "[bold]zig x1" in result.stdout
    assert paddleops.inspect(program)["unsupported"] == {"[bold]zig": 1}


def test_ops_lists_old_and_new_names():
    assert "anchor_generator" in command("ops").stdout
    assert "elementwise_add" in json.loads(command("ops", "--json").stdout)["add"]


def test_help_imports_nothing_heavy(tmp_path):
    script = (
        "import sys; from paddleops.cli import main; "
        "[main([*name.split(), '--help'], standalone_mode=False) for name in ['', *main.commands]];"
        "assert not {'onnx', 'onnxruntime', 'numpy', 'rich'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)


@pytest.mark.parametrize("name", main.commands)
def test_help_ends_with_examples_that_parse(name):
    examples = command(name, "--help").stdout.split("\nExamples:\n")[1].splitlines()
    assert examples
    for example in examples:
        _, typed, *arguments = shlex.split(example.replace("paddleops-", "paddleops "))
        assert typed == name
        main.commands[name].make_context(name, arguments)


@pytest.mark.parametrize("name", ["convert", "validate", "bench"])
def test_help_has_every_flag_under_its_purpose(name):
    others = command(name, "--help").stdout.split("\nOther options:\n")[1].split("\n\n")[0]
    assert {line.split()[1] for line in others.splitlines()} <= {"--help", "--version"}


@pytest.mark.parametrize("is_terminal", [False, True])
def test_validate_shows_progress_only_on_a_terminal(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert paddleops.validate(pooling()).ok
    stdout, stderr = capsys.readouterr()
    assert stdout == ""
    assert "Comparing" in stderr if is_terminal else stderr == ""


def test_the_command_and_the_function_have_the_same_options():
    flags = {option.name: option for option in main.commands["convert"].params}
    source, output, *keywords = inspect.signature(paddleops.convert).parameters.values()
    assert (source.name, output.name, len(keywords) > 10) == ("source", "output", True)
    for keyword in keywords:
        assert keyword.kind is keyword.KEYWORD_ONLY
        assert flags[keyword.name].help
        assert f"\n{keyword.name}: " in paddleops.convert.__doc__


@pytest.mark.parametrize(
    ("keyword", "message"),
    [("input_shape", "Did you mean 'input_shapes'"), ("data_file", "no keyword 'data_file'")],
)
def test_an_unknown_keyword_is_refused(keyword, message):
    with pytest.raises(TypeError, match=message):
        paddleops.convert(convolution(), **{keyword: None})


def test_flags_reach_the_conversion(tmp_path):
    source, output = saved(convolution(), tmp_path), tmp_path / "model.onnx"
    (tmp_path / "keys.txt").write_bytes("\ufeff汉\r\n字\r\n".encode())
    flags = ["--input-shape", "x=[n, 2, 8, -1]", "--outputs", "c, y", "--rename", "c=features"]
    flags += ["--metadata", f"keys=@{tmp_path / 'keys.txt'}", "--metadata", "a=b=c"]
    assert command("convert", source, output, "--validate", *flags).exit_code == 0
    assert onnx.load(output) == paddleops.convert(
        source,
        input_shapes={"x": ["n", 2, 8, -1]},
        outputs=["c", "y"],
        rename={"c": "features"},
        metadata={"keys": "汉\n字\n", "a": "b=c"},
    )
    assert command("convert", source, output, "--rename", "c").exit_code == 2
    assert command("convert", source).exit_code == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ["convert", "模型.json", "输出.onnx", "--validate"],
        ["validate", "模型.json", "模型.onnx"],
        ["inspect", "模型.json", "--vars"],
        ["run", "模型.onnx", "inputs.npz"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_names_that_the_output_cannot_encode_are_escaped(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    program = {
        "vars": [var("输入", [-1, 2])],
        "ops": [step("tanh", {"X": "输入"}, {"Out": "输出"})],
    }
    paddleops.convert(saved(program, tmp_path, "模型.json"), "模型.onnx")
    np.savez("inputs.npz", 输入=np.ones((1, 2), np.float32))
    result = CliRunner(charset="cp1252").invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    assert r"\u8f93\u51fa" in result.stdout


@pytest.mark.parametrize("name", ["convert", "validate", "inspect", "bench", "run", "ops"])
@pytest.mark.parametrize("wants_traceback", [False, True])
def test_a_bug_is_reported_as_ours(tmp_path, monkeypatch, name, wants_traceback):
    def faulty(*arguments, **keywords):
        raise KeyError("zig")

    source, model, inputs = saved(pooling(), tmp_path), tmp_path / "m.onnx", tmp_path / "in.npz"
    paddleops.convert(source, model)
    np.savez(inputs, **{"x": [[1.0]], "x.lod0": [0, 1]})
    monkeypatch.setattr("paddleops.converter.export.writing.save", faulty)
    monkeypatch.setattr("paddleops.converter.commands.display._table", faulty)
    monkeypatch.setenv("PADDLEOPS_TRACEBACK", "1" if wants_traceback else "")
    arguments = {"convert": [source, model], "run": [model, inputs], "ops": []}
    result = command(name, *arguments.get(name, [source]))
    assert result.exit_code == 1
    assert "paddleops has a bug" in result.stderr
    assert "PADDLEOPS_TRACEBACK=1" in result.stderr
    assert ("in faulty" in result.stderr) == wants_traceback
