"""The command for a GPU, with the CPU provider in its place."""

import json
import os
import time

import pytest
from click.testing import CliRunner

import paddleops
from support.harness import run
from support.stand_ins import STAND_INS
from tools.gpu_run.__main__ import main
from tools.gpu_run.sessions import nodes_elsewhere, open_session
from tools.gpu_run.workers import Outcome, run_in_workers


def invoke(*arguments):
    return CliRunner().invoke(main, ["--provider", "cpu", "--workers", "1", *map(str, arguments)])


@pytest.mark.slow
def test_a_run_reports_each_group_and_the_missing_models(tmp_path):
    result = invoke("-k", "LSTM cl", "--work", tmp_path, "--json", tmp_path / "all.json")
    assert result.exit_code == 0, result.output
    assert "Generated LSTM classifier: onnxruntime" in result.output
    assert "so not run: PP-OCRv4 detector" in result.output
    outcomes = json.loads((tmp_path / "all.json").read_text())
    assert {(x["group"], x["status"]) for x in outcomes} >= {
        ("models", "passed"),
        ("times", "passed"),
    }


@pytest.mark.slow
def test_the_cases_of_the_tests_are_run():
    result = invoke("tables", "recorded", "bad-inputs", "fp16", "-k", "embedding")
    assert result.exit_code == 0, result.output
    for group in ("tables", "recorded", "bad-inputs", "fp16"):
        assert any(x.startswith(group) and "passed" in x for x in result.output.splitlines())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--provider", "cdua"], "not an ONNX Runtime provider"), (["-k", "?!"], "no case has")],
)
def test_bad_requests_are_refused(arguments, message):
    result = invoke("recorded", *arguments)
    assert result.exit_code
    assert message in result.output


def misbehave(job, settings):
    if job == "dies":
        os._exit(3)
    if job == "raises":
        raise ValueError("CUDA failure 700")
    if job.startswith("hangs"):
        time.sleep(600)
    return Outcome(message=str(os.getpid()))


@pytest.mark.slow
def test_the_workers_outlive_every_kind_of_failure(monkeypatch):
    monkeypatch.syspath_prepend(os.path.dirname(__file__))  # noqa: PTH120
    from test_gpu_run import misbehave  # under a name that a new process can import

    jobs = ["first", "raises", "second", "dies", "hangs", "third"]
    outcomes = run_in_workers(misbehave, None, jobs, 1, time.monotonic() + 600, longest=15)
    assert [x.status for x in outcomes.values()] == ["passed", "failed"] * 2 + ["failed", "passed"]
    assert outcomes["first"].message != outcomes["second"].message
    assert "status 3" in outcomes["dies"].message
    assert "in time" in outcomes["hangs"].message

    late = run_in_workers(misbehave, None, ["hangs", "last"], 1, time.monotonic() + 1, longest=15)
    assert [x.status for x in late.values()] == ["not reached"] * 2


def test_a_profile_shows_the_nodes_of_another_provider(tmp_path):
    program, feeds = STAND_INS["Generated GRU tagger"]()
    session = open_session(paddleops.convert(program, target="cuda"), "cpu", tmp_path / "profile")
    run(session, feeds)
    events = json.loads((tmp_path / session.end_profiling()).read_text())
    assert set(nodes_elsewhere(events, "CPUExecutionProvider")) == set()
    assert "Tanh float" in set(nodes_elsewhere(events, "CUDAExecutionProvider"))
