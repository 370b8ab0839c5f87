"""Models as Paddle saved them, against what Paddle computed. `tools/record_case.py` adds one."""

import json

import numpy as np
import onnxruntime
import pytest

import paddleops
from support.harness import MODES, run, session
from support.programs import CORPUS, recorded_feeds

CASES = sorted(path.parent.name for path in CORPUS.glob("*/case.json"))


def runner_for(source, mode):
    if mode == "reference":
        return lambda feeds: paddleops.run_reference(source, feeds)
    runner = session(paddleops.convert(source, portable=mode == "portable"), mode)
    return lambda feeds: run(runner, feeds)


@pytest.mark.parametrize("mode", [*MODES, "reference"])
@pytest.mark.parametrize("name", CASES)
def test_results_are_paddles(name, mode):
    case = json.loads((CORPUS / name / "case.json").read_text())
    runner = runner_for(CORPUS / name / case["model"], mode)
    runs = [dict(np.load(path)) for path in sorted((CORPUS / name).glob("run*.npz"))]
    assert runs
    for arrays in runs:
        results = runner(recorded_feeds(arrays))
        for key in (key for key in arrays if key.startswith("out:")):
            position, dot, level = key[4:].partition(".")
            got, want = results[list(results)[int(position)] + dot + level], arrays[key]
            assert (got.dtype, got.shape) == (want.dtype, want.shape)
            if want.dtype.kind == "f":
                np.testing.assert_allclose(got, want, rtol=case["rtol"], atol=case["atol"])
            else:
                np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("name", CASES)
def test_validate_passes_unaided(name):
    assert paddleops.validate(CORPUS / name).ok


@pytest.mark.parametrize("name", CASES)
def test_a_bare_session_loads_it_without_warnings(name, capfd):
    model = paddleops.convert(CORPUS / name)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    capfd.readouterr()
    onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    assert capfd.readouterr().err == ""


def test_the_selection_stays_small():
    assert sum(path.stat().st_size for path in CORPUS.rglob("*") if path.is_file()) < 2_000_000
