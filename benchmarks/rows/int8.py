"""Quantised files against float ones: their time, and how many of their answers are the same."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import paddleops
from baseline import COMMIT, baseline_file
from measuring import interleaved, median_round, seconds, session
from peers import Peers
from pretrained import CLASSIFIERS, PRETRAINED, Pretrained, slim
from rows import Ratio, row
from rows.dense import THREADS

FLOAT = f"our float file at commit {COMMIT}"
# Paddle's float32 sums put some activations a level off, and a deep net carries that on.
_MOST_ERROR_FROM_PADDLE = 0.1


@row("slim", "Models that Paddle quantised", against=FLOAT, place=13)
def quantised_by_paddle(peers: Peers) -> Iterator[Ratio]:
    for name, model in CLASSIFIERS.items():
        source = slim(peers, model)
        ours, want = paddleops.convert(source).SerializeToString(), np.load(source / "logits.npy")
        images = np.concatenate([feeds["image"] for feeds in model.tests(peers)])[: len(want)]
        (got,) = session(ours).run(None, {"image": images})
        error = np.linalg.norm(got - want) / np.linalg.norm(want)
        assert error < _MOST_ERROR_FROM_PADDLE, f"{name} is {error:.0%} off Paddle's result"
        yield from _time(peers, f"{name} (logits {error:.1%} off Paddle's)", model, ours)


@row("int8", "`--int8`", against=FLOAT, place=14)
def quantised_by_us(peers: Peers) -> Iterator[Ratio]:
    for name, model in PRETRAINED.items():
        source = model.folder(peers)
        converted = paddleops.convert(source, int8=True, calibrate=model.calibration(peers))
        ours = converted.SerializeToString()
        got, want = (_answers(peers, model, file) for file in (ours, baseline_file(peers, source)))
        same = sum(a == b for a, b in zip(got, want, strict=True))
        accuracy = f"{same} of {len(want)} {model.answer_name} as in float"
        yield from _time(peers, f"{name} ({accuracy})", model, ours)


def _answers(peers: Peers, model: Pretrained, file: Path | bytes) -> list[object]:
    runner = session(file, threads=2)
    results = (runner.run(None, feeds)[0] for feeds in model.tests(peers))
    return [answer for result in results for answer in model.answers(result)]


def _time(peers: Peers, workload: str, model: Pretrained, ours: bytes) -> Iterator[Ratio]:
    feeds = {name: x[: model.timed_batch] for name, x in model.tests(peers)[0].items()}
    files = {"ours": ours, "float": baseline_file(peers, model.folder(peers))}
    for threads, label in THREADS.items():
        runs = {side: partial(session(x, threads).run, None, feeds) for side, x in files.items()}
        timers = {side: partial(seconds, call, threads) for side, call in runs.items()}
        times = interleaved(timers, rounds=31)
        yield Ratio(f"{workload}, {label}", *median_round(times["ours"], times["float"]))
