"""The groups of cases, and the check of each. Every session runs at least twice."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.export.targets import target_for
from paddleops.converter.reference import evaluate
from support.bad_inputs import BAD_INPUTS
from support.harness import RUNTIME, assert_close, run, table_cases
from support.recordings import RECORDINGS
from tools.gpu_run import models
from tools.gpu_run.sessions import open_session, watched_session
from tools.gpu_run.workers import Outcome

BAD_CASES = {f"{case.name}-{n}": (cause, case) for n, (cause, case) in enumerate(BAD_INPUTS)}


class Settings(NamedTuple):
    provider: str
    work: Path


class Group(NamedTuple):
    names: Callable[[Settings], list]
    check: Callable[[str, Settings], Outcome]


def run_job(job, settings):
    group, name = job
    return GROUPS[group].check(name, settings)


def check_table_case(name, settings):
    case, fallbacks = table_cases()[name], set()
    expected = evaluate(case.program(False), case.feeds)
    for sizes, program in {"fixed": case.program(False), "dynamic": case.program(True)}.items():
        files = models.distinct(
            lambda target, p=program: build(p, target_for(target=target)).whole()
        )
        for target, model in files.items():
            with watched_session(model, settings.provider, target, fallbacks) as session:
                for turn in (1, 2):
                    for output, got in run(session, case.feeds).items():
                        assert_close(got, expected[output], f"{output}, {sizes} sizes, run {turn}")
    return Outcome(fallbacks=sorted(fallbacks))


def check_recording(name, settings):
    recording, fallbacks = RECORDINGS[name], set()
    files = models.distinct(lambda target: paddleops.convert(recording.model, target=target))
    for target, model in files.items():
        with watched_session(model, settings.provider, target, fallbacks) as session:
            for _ in range(2):
                recording.assert_reproduced_by(partial(run, session))
    return Outcome(fallbacks=sorted(fallbacks))


def check_bad_input(name, settings):
    cause, case = BAD_CASES[name]
    try:
        model = build(case.program(True)).whole()
    except paddleops.Error:
        return Outcome("skipped", "it is refused at conversion")
    session = open_session(model, settings.provider)
    for _ in range(2):
        try:
            run(session, case.feeds)
        except Exception as error:
            if not re.search(cause, str(error)):
                raise
        else:
            return Outcome("failed", f"it gave a result, and not the error {cause!r}")
    return Outcome()


def check_fp16(name, settings):
    source = RECORDINGS[name].model
    half = paddleops.convert(source, fp16=True)
    if half.graph == paddleops.convert(source).graph:
        return Outcome("skipped", "nothing in it becomes float16")
    return models.validated(source, half, None, settings.provider)


def _table_names(settings):
    cases = table_cases().items()
    return [name for name, case in cases if not case.refused and case.first_runtime <= RUNTIME]


def _recorded_names(settings):
    return [name for name, recording in RECORDINGS.items() if not recording.refused]


GROUPS = {
    "tables": Group(_table_names, check_table_case),
    "recorded": Group(_recorded_names, check_recording),
    "bad-inputs": Group(lambda settings: list(BAD_CASES), check_bad_input),
    "fp16": Group(_recorded_names, check_fp16),
    "models": Group(models.variant_names, models.check_variant),
    "times": Group(models.names, models.time_model),
}
