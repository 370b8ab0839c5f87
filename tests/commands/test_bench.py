"""`bench`: that every side gets the same inputs, and what is reported. No test judges a time."""

import json
import sys

import numpy as np
import onnx
import pytest

import paddleops
from paddleops.converter.commands import bench
from paddleops.converter.runtime.runner import Runner
from paddleops.converter.runtime.timing import interleaved
from support.programs import CORPUS, PDMODEL, command, convolution, pooling, saved, step, var


@pytest.fixture(autouse=True)
def short_turns(tmp_path, monkeypatch):
    """One run a turn."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bench, "_TURN_SECONDS", 0)


@pytest.fixture
def runs(monkeypatch):
    seen, real = [], Runner.run_checked

    def run_checked(self, inputs):
        seen.append(inputs)
        return real(self, inputs)

    monkeypatch.setattr(Runner, "run_checked", run_checked)
    return seen


def test_sides_take_turns_at_going_first():
    order = []
    interleaved({name: lambda name=name: order.append(name) for name in "ab"}, rounds=3)
    assert "".join(order) == "abbaab"


def test_warm_up_is_left_out_of_the_figures():
    turns = iter([[9.0]] * 3 + [[n / 1000] for n in range(101)])
    (row,) = bench._measure([bench._Side("m", 1, [9.0, 0.002, 0.001], turns.__next__)], 101)
    assert [row[key] for key in ("load_ms", "median_ms", "p95_ms", "runs")] == [2, 50, 95, 101]


def test_edited_and_foreign_models_get_the_same_inputs(runs, caplog):
    source = convolution()
    renamed = paddleops.convert(source, rename={"x": "image"}, input_shapes={"x": [1, 2, -1, 8]})
    foreign = paddleops.convert(source, rename={"x": "data"})
    del foreign.metadata_props[:]
    models = [paddleops.convert(source), renamed, paddleops.convert(source, outputs=["c"]), foreign]
    result = paddleops.bench(source, *models, input_shapes={"x": [-1, 2, 5, -1]}, rounds=2)
    assert result["inputs"] == {"x": [1, 2, 5, 8]}
    assert [row["runs"] for row in result["rows"]] == [2] * 4
    assert [list(inputs) for inputs in runs[:4]] == [["x"], ["image"], ["x"], ["data"]]
    assert len({x.tobytes() for inputs in runs for x in inputs.values()}) == 1
    assert "model 3 ends at other variables" in caplog.text


def test_a_model_for_another_runtime_gets_a_note(caplog):
    paddleops.bench(convolution(), paddleops.convert(convolution(), target="openvino"), rounds=1)
    assert "model 1 is for --target openvino, but is timed in ONNX Runtime" in caplog.text


def test_a_model_with_other_outputs_gets_a_note(caplog):
    paddleops.bench(convolution(), paddleops.convert(convolution() | {"fetch": ["c"]}), rounds=1)
    assert "model 1 lacks the outputs y" in caplog.text


def test_offsets_follow_a_renamed_input(tmp_path, runs):
    source = saved(pooling(), tmp_path)
    paddleops.convert(source, "[red]a.onnx")
    paddleops.convert(source, "b.onnx", rename={"x": "words"})
    np.savez("in.npz", **{"x": [[1.0], [2.0], [4.0]], "x.lod0": [0, 1, 3]})
    result = command("bench", source, "[red]a.onnx", "b.onnx", "--feed", "in.npz", "--threads", 2)
    assert runs[1]["words.lod0"].tolist() == [0, 1, 3]
    for text in ("[red]a.onnx", "95th percentile", "2 threads", "x [3, 1], x.lod0 [3]"):
        assert text in result.stdout


def test_without_a_model_nothing_is_left_behind(tmp_path):
    result = command("bench", saved(pooling(2), tmp_path), "--json")
    assert list(json.loads(result.stdout)["inputs"]) == ["x", "x.lod0", "x.lod1"]
    assert (result.stderr, [*tmp_path.iterdir()]) == ("", [tmp_path / "program.json"])


def test_external_data_counts_in_the_size(tmp_path):
    weight = var("w", [64, 64], persistable=True, value=np.eye(64).tolist())
    ops = [step("mul", {"X": "x", "Y": "w"}, {"Out": "y"})]
    source = {"vars": [var("x", [-1, 64]), weight], "ops": ops}
    paddleops.convert(source, "m.onnx", external_data=True)
    size = sum(file.stat().st_size for file in tmp_path.iterdir())
    assert paddleops.bench(source, "m.onnx")["rows"][0]["bytes"] == size > 4 * 64 * 64
    assert paddleops.inspect("m.onnx")["bytes"] == size


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("none.onnx", "none.onnx: there is no such ONNX file"),
        ("program.json", "ONNX Runtime cannot load it"),
        ("other.onnx", "other.onnx is not a conversion of program.json"),
        ("small.onnx large.onnx", "no inputs suit both large.onnx"),
        ("small.onnx cut.onnx", "they start at different variables"),
        ("small.onnx --input-shape x=1,2,9,9", "the model takes only"),
        ("--input-shape y=1", "no input 'y'"),
        ("--feed in.npz", "it has the shape [3]"),
        ("--feed in.npz --input-shape x=1,2,4,4", "not both"),
        ("--threads 0", "--threads must be 1 or more"),
        ("--threads 100000", "--threads must be at most"),
        ("--rounds -1", "--rounds must be 1 or more"),
        ("--provider cdua", "Did you mean 'cuda'"),
        ("--paddle python", "Paddle cannot load a program.json"),
    ],
)
def test_bad_input_is_refused(tmp_path, arguments, message):
    saved(convolution(), tmp_path)
    np.savez("in.npz", x=np.ones(3))
    models = {
        "other.onnx": (pooling(), {}),
        "small.onnx": (convolution(), {"input_shapes": {"x": [1, 2, 4, 4]}}),
        "large.onnx": (convolution(), {"input_shapes": {"x": [1, 2, 8, 8]}}),
        "cut.onnx": (convolution(), {"inputs": ["c"]}),
    }
    for name in models.keys() & arguments.split():
        onnx.save(paddleops.convert(models[name][0], **models[name][1]), name)
    result = command("bench", "program.json", *arguments.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


# As much of Paddle Inference as the timing script uses.
STAND_IN = """
import os
from unittest.mock import Mock

import numpy as np

print("Paddle talks")
__version__, enable_static, inference = "2.6.2", None, Mock()
inference.Config().use_gpu.return_value = False
predictor = inference.create_predictor()
predictor.get_input_names.return_value = ["x"]
predictor.get_output_names.return_value = ["y"]
predictor.get_input_handle().copy_from_cpu = lambda x: np.save("fed.npy", x)
predictor.run = lambda: {run}
"""


def bench_beside(stand_in, tmp_path, monkeypatch):
    (tmp_path / "paddle.py").write_text(stand_in)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return paddleops.bench(CORPUS / PDMODEL, paddle=sys.executable, rounds=2)


def test_paddle_runs_on_the_same_inputs(tmp_path, monkeypatch, runs):
    _, row = bench_beside(STAND_IN.format(run="None"), tmp_path, monkeypatch)["rows"]
    size = sum(file.stat().st_size for file in (CORPUS / PDMODEL).glob("model.*"))
    assert (row["name"], row["bytes"], row["runs"]) == ("Paddle 2.6.2 (CPU)", size, 2)
    np.testing.assert_array_equal(np.load("fed.npy"), runs[0]["x"])


@pytest.mark.parametrize(
    ("stand_in", "message"),
    [
        ("raise ImportError('zig')", "this Python has no working Paddle"),
        (STAND_IN.format(run="1 / 0"), "failed while it ran the model.\n.*ZeroDivisionError"),
        (STAND_IN.format(run="os._exit(7)"), "crashed, with exit status 7, while it ran"),
    ],
    ids=["import", "error", "crash"],
)
def test_a_failure_of_paddle_is_named(tmp_path, monkeypatch, stand_in, message):
    with pytest.raises(paddleops.Error, match=message):
        bench_beside(stand_in, tmp_path, monkeypatch)
