"""Every case in `corpus/`, against what Paddle computed."""

from functools import partial

import onnxruntime
import pytest

import paddleops
from support.harness import run, session, ways_to_run
from support.recordings import RECORDINGS

CONVERTED = [name for name, recording in RECORDINGS.items() if not recording.refused]
REFUSED = [name for name, recording in RECORDINGS.items() if recording.refused]


@pytest.mark.parametrize("name", CONVERTED)
def test_the_reference_gives_paddles_results(name):
    recording = RECORDINGS[name]
    recording.assert_reproduced_by(partial(paddleops.run_reference, recording.model))


@pytest.mark.parametrize("name", CONVERTED)
def test_the_converted_files_give_paddles_results(name, capfd):
    recording = RECORDINGS[name]
    default = paddleops.convert(recording.model)
    _assert_loads_without_warnings(default, capfd)
    portable = paddleops.convert(recording.model, portable=True)
    for mode, model in ways_to_run(default, portable).items():
        print("mode:", mode)
        recording.assert_reproduced_by(partial(run, session(model, mode)))


def _assert_loads_without_warnings(model, capfd):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    capfd.readouterr()
    onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    assert capfd.readouterr().err == ""


@pytest.mark.slow
@pytest.mark.parametrize("name", CONVERTED)
def test_validate_passes_unaided(name):
    assert paddleops.validate(RECORDINGS[name].folder).ok


@pytest.mark.parametrize("name", REFUSED)
def test_a_refused_case_gives_no_result(name):
    recording = RECORDINGS[name]
    with pytest.raises(paddleops.Error, match=recording.refused):
        recording.assert_reproduced_by(partial(paddleops.run_reference, recording.model))
    with pytest.raises(paddleops.Error, match=recording.refused):
        runner = paddleops.Session(paddleops.convert(recording.model))
        recording.assert_reproduced_by(runner.run)
