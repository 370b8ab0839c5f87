"""The benchmarks' models, where they have been prepared before, and stand-ins that need nothing."""

import statistics
import sys
import tempfile
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

import paddleops
from support.harness import run
from support.programs import ROOT
from support.stand_ins import STAND_INS
from tools.gpu_run.sessions import open_session, watched_session
from tools.gpu_run.workers import Outcome

sys.path.append(str(ROOT / "benchmarks"))
import dense_models
import ragged_cases

VARIANTS = ("onnxruntime", "cuda", "fp16", "int8")
REFUSALS = ("--target cuda cannot take it", "--int8 would gain nothing")
SECONDS_OF_TIMING = 0.3
# Of an output's largest magnitude. Sums in another order stay far below it, and TF32 does not.
TOLERANCE = 2e-4


class Prepared:
    """In place of the benchmarks' `Peers`: it names their folders, and prepares none."""

    def __init__(self, work):
        self.work = work

    def wheel(self, requirement):
        return self.work / requirement

    def exported(self, environment, script, name):
        return self.work / name


@cache
def _benchmarks(work):
    """The folder of each, and the function that makes its feeds."""
    found = {n: (m.folder(Prepared(work)), m.feeds) for n, m in dense_models.MODELS.items()}
    for case in (*ragged_cases.MODELS, *ragged_cases.SEQUENCE_OPS, *ragged_cases.DETECTION):
        found[case.title] = case.model.folder(Prepared(work)), partial(_seeded, case.feeds)
    return found


def _seeded(feeds):
    return feeds(np.random.default_rng(0))


def missing(work):
    return [name for name, (folder, _) in _benchmarks(work).items() if not folder.is_dir()]


def names(settings):
    absent = missing(settings.work)
    return [*STAND_INS, *(name for name in _benchmarks(settings.work) if name not in absent)]


def variant_names(settings):
    return [f"{name}: {variant}" for name in names(settings) for variant in VARIANTS]


def _source_and_feeds(name, work):
    if name in STAND_INS:
        return STAND_INS[name]()
    folder, feeds = _benchmarks(work)[name]
    return folder, feeds()


def _converted(source, feeds, variant):
    flags = {
        "fp16": {"target": "cuda", "fp16": True},
        "int8": {"int8": True, "calibrate": feeds},  # which `--target cuda` refuses
    }
    return paddleops.convert(source, **flags.get(variant, {"target": variant}))


def distinct(convert, variants=("onnxruntime", "cuda")):
    """The model of each variant, without those that are refused or that repeat an earlier one."""
    files = {}
    for variant in variants:
        try:
            model = convert(variant)
        except paddleops.Error as error:
            if not any(words in str(error) for words in REFUSALS):
                raise
            continue
        if all((model.graph, model.functions) != (x.graph, x.functions) for x in files.values()):
            files[variant] = model
    return files


def validated(source, model, feeds, provider):
    report = paddleops.validate(source, model, feeds, provider=provider)
    faults = [f"{row.name}: {row.verdict}, {row.detail}" for row in report.rows if not row.ok]
    return Outcome("failed", "; ".join(faults)) if faults else Outcome()


def check_variant(title, settings):
    """Against the default file on the CPU. `validate` judges the variants that round."""
    name, _, variant = title.rpartition(": ")
    source, feeds = _source_and_feeds(name, settings.work)
    base = "cuda" if variant == "fp16" else "onnxruntime"
    files = distinct(partial(_converted, source, feeds), dict.fromkeys([base, variant]))
    if variant not in files:
        return Outcome("skipped", "it is refused, or changes nothing")
    fallbacks = set()
    with watched_session(files[variant], settings.provider, variant, fallbacks) as session:
        runs = [run(session, feeds) for _ in range(2)]
    if variant in ("fp16", "int8"):
        outcome = validated(source, files[variant], feeds, settings.provider)
        return replace(outcome, fallbacks=sorted(fallbacks))
    for output, want in run(open_session(files[base], "cpu"), feeds).items():
        limit = TOLERANCE * np.abs(want).max(initial=0) if want.dtype.kind == "f" else 0
        for got in runs:
            np.testing.assert_allclose(got[output], want, 0, limit, err_msg=output, strict=True)
    return Outcome(fallbacks=sorted(fallbacks))


def time_model(name, settings):
    """The median latency of each variant, with the copies to the GPU and back."""
    import fcntl  # which Windows lacks

    source, feeds = _source_and_feeds(name, settings.work)
    files = distinct(partial(_converted, source, feeds), VARIANTS)
    # One worker at a time uses the GPU. The lock of a worker that dies is freed.
    with (Path(tempfile.gettempdir()) / "paddleops-gpu-run.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        times = {
            variant: _median_seconds(partial(run, open_session(model, settings.provider), feeds))
            for variant, model in files.items()
        }
    return Outcome(times=times)


def _median_seconds(call):
    call()  # the first run chooses algorithms
    samples = []
    while len(samples) < 2 or sum(samples) < SECONDS_OF_TIMING:
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)
