"""`validate --paddle`, on a stand-in that has as much of Paddle's interface as the child uses."""

import json
import shutil
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import paddleops
from paddleops.cli import main
from paddleops.converter.loading import load
from support.programs import COMBINED, CORPUS, PDMODEL, PIR, SEPARATE, convolution, copy_of

# It computes with the reference, from the files that it is handed, and then calls `altered`.
STAND_IN = """
import os
import sys
from pathlib import Path
from types import SimpleNamespace as Space

import numpy as np

from paddleops.converter.loading import load
from paddleops.converter.reference import evaluate

__version__ = {release!r}
loaded = {{}}


def altered(x):
    {alteration}


class Tensor:
    def set(self, data, place):
        self.data, self.levels = data, []

    def set_lod(self, levels):
        self.levels = levels

    def lod(self):
        return self.levels

    def __array__(self, dtype=None, copy=None):
        return self.data


class Executor:
    def __init__(self, place):
        pass

    def run(self, program, feed, fetch_list, return_numpy):
        source = load(loaded["program"], loaded.get("params"))
        arrays = {{}}
        for name, x in feed.items():
            arrays[name] = np.asarray(x)
            arrays |= {{f"{{name}}.lod{{k}}": v for k, v in enumerate(getattr(x, "levels", []))}}
        results, tensors = evaluate(source, arrays), []
        for name, _ in source.fetches:
            tensors.append(Tensor())
            tensors[-1].set(altered(results[name]), None)
            tensors[-1].set_lod([x for key, x in results.items() if key.startswith(name + ".lod")])
        return tensors


def parse_from_string(content):
    loaded["program"] = Path(__file__).with_name("__model__")
    loaded["program"].write_bytes(content)
    variable = Space(desc=Space(set_need_check_feed=lambda flag: None))
    block = Space(ops=[], var=lambda name: variable)
    weights = [Space(name=name, persistable=True, type=7) for name in {weights!r}]
    return Space(global_block=lambda: block, list_vars=lambda: weights)


def load_vars(executor, folder, vars, filename=""):
    loaded["params"] = Path(folder, filename)


def load_inference_model(prefix, executor):
    assert os.environ["FLAGS_enable_pir_api"] == "1"
    loaded["program"] = prefix + ".json"
    return None, [], []


core = Space(CPUPlace=object, VarDesc=Space(VarType=int), LoDTensor=Tensor)
Program = Space(parse_from_string=parse_from_string)
if __version__.startswith("1."):
    fluid = Space(core=core, Executor=Executor, Program=Program, io=Space(load_vars=load_vars))
    sys.modules["paddle.fluid"] = fluid
else:
    base, enable_static = Space(core=core), lambda: None
    static = Space(Executor=Executor, Program=Program, load_vars=load_vars)
    static.load_inference_model = load_inference_model
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a module called paddle on the child's path."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=":" if sys.platform != "win32" else ";")
    return (site / "paddle.py").write_text


@pytest.fixture
def validate(install):
    def run(name, release=None, alteration="return x", source=None, **options):
        made_with = json.loads((CORPUS / name / "case.json").read_text())["made_with"]
        weights = list(load(CORPUS / name).weights)
        release = release or made_with.split()[1].rstrip(",")
        install(STAND_IN.format(release=release, alteration=alteration, weights=weights))
        return paddleops.validate(source or CORPUS / name, paddle=sys.executable, **options)

    return run


@pytest.mark.parametrize("name", [SEPARATE, COMBINED, PDMODEL, PIR])
def test_each_format_reaches_paddle_from_an_archive(name, validate, tmp_path):
    archive = shutil.make_archive(tmp_path / "model", "zip", CORPUS / name)
    report = validate(name, source=archive)
    assert report.ok
    assert report.paddle
    assert not any("Paddle" in note for note in report.notes)


def test_weights_that_are_given_apart_reach_paddle(validate, tmp_path):
    folder = copy_of(PDMODEL, tmp_path)
    params = next(folder.glob("*.pdiparams")).rename(tmp_path / "weights.bin")
    assert validate(PDMODEL, source=folder, params=params).ok


def test_paddle_outranks_the_reference_and_its_release_is_told(validate):
    report = validate(PDMODEL, "2.5.2", "return x * 1.01")
    assert (report.rows[0].verdict, report.paddle) == ("mismatch", "2.5.2")
    assert "Paddle 2.5.2 ran, but the file reads as saved by Paddle 2.6" in report.notes[0]
    assert "paddleops misreads the model" in report.notes[1]


def test_an_input_that_paddle_rejects_is_left_out(validate):
    report = validate(PIR, alteration="assert len(x) != 3, 'not three'; return x")
    assert (report.ok, report.runs) == (True, 3)
    assert "not three" in report.notes[0]


@pytest.mark.parametrize(("name", "is_ragged"), [(PDMODEL, False), (SEPARATE, True)])
def test_offsets_that_only_paddle_gives_matter_after_ragged_inputs(name, is_ragged, validate):
    alteration = "Tensor.lod = lambda self: [[0, 1], [0, len(self.data)]]; return x"
    report = validate(name, alteration=alteration)
    assert report.ok != is_ragged
    assert any("also gives the offsets" in note for note in report.notes) != is_ragged


def test_an_edited_pir_model_is_cut_for_paddle_too(validate):
    edits = {"outputs": ["%4"], "rename": {"x": "rows"}, "input_shapes": {"x": [2, -1, 4]}}
    report = validate(PIR, model=paddleops.convert(CORPUS / PIR, **edits))
    assert (report.ok, report.rows[0].name) == (True, "%4")
    assert validate(PIR, model=paddleops.convert(CORPUS / PIR, inputs=["%4"])).ok


@pytest.mark.parametrize(
    ("release", "alteration", "message"),
    [
        (None, "os._exit(9)", "crashed, with exit status 9, while it ran the model"),
        (None, "raise ValueError('no kernel')", r"(?s)fails on every input.*no kernel"),
        ("2.6.2", "return x", "needs Paddle 3"),
    ],
)
def test_a_paddle_that_fails_is_a_clear_error(release, alteration, message, validate):
    with pytest.raises(paddleops.Error, match=message):
        validate(PIR, release, alteration)


def test_a_python_without_paddle_is_a_clear_error(install):
    install("raise ModuleNotFoundError(\"No module named 'paddle'\")")
    result = CliRunner().invoke(main, ["validate", str(CORPUS / PIR), "--paddle", sys.executable])
    assert result.exit_code == 1
    assert "this Python has no working Paddle" in result.output


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (convolution(), {"paddle": sys.executable}, "cannot load a program.json"),
        (CORPUS / PIR, {"paddle": "no/such/python"}, "there is no such program"),
        (CORPUS / PIR, {"paddle": "x", "feeds": {}, "expect": {"y": np.ones(1)}}, "not both"),
    ],
)
def test_what_paddle_cannot_do_is_refused(source, options, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.validate(source, **options)
