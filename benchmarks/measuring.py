"""How every benchmark times its sides, and checks that they agree."""

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

import paddleops
from peers import run

Array = NDArray[Any]
Sample = TypeVar("Sample")

RSS_UNIT = 1 if sys.platform == "darwin" else 1024
# A child starts with its parent's peak memory, so a small process stands in between.
_LAUNCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_DUP2, 2, 1)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    memory: int


def session(model: Path | bytes, threads: int = 1, *, custom_ops: bool = False) -> Any:
    options = paddleops.session_options() if custom_ops else onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Otherwise one side's idle threads spin on through the next side's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def seconds(call: Callable[[], object], threads: int = 1) -> float:
    """CPU time on one thread, which other work disturbs least. Elapsed time on more."""
    clock = time.process_time if threads == 1 else time.perf_counter
    start = clock()
    call()
    return clock() - start


def process_cost(*command: str | Path) -> Cost:
    """The CPU time and peak memory of a whole process."""
    spent, peak = run(sys.executable, "-S", "-c", _LAUNCHER, *command).split()
    return Cost(float(spent), int(peak) * RSS_UNIT)


def interleaved(
    sides: Mapping[str, Callable[[], Sample]], *, rounds: int, at_least: float = 0
) -> dict[str, list[Sample]]:
    """Each side's samples. They take turns, for so many rounds and `at_least` so many seconds."""
    samples: dict[str, list[Sample]] = {name: [] for name in sides}
    order, end = list(sides), time.monotonic() + at_least
    while len(samples[order[0]]) < rounds or time.monotonic() < end:
        for name in order:
            samples[name].append(sides[name]())
        order.append(order.pop(0))
    return samples


def fastest(sides: Mapping[str, Callable[[], float]], *, rounds: int = 7) -> dict[str, float]:
    """The least of the seconds that each side reports, in interleaved runs."""
    samples = interleaved(sides, rounds=rounds)
    return {name: min(times) for name, times in samples.items()}


def median_round(ours: Sequence[float], theirs: Sequence[float]) -> tuple[float, float]:
    """Both times of the round whose ratio is the median. A busy host slows a round's runs alike."""
    rounds = sorted(zip(ours, theirs, strict=True), key=lambda times: times[0] / times[1])
    return rounds[len(rounds) // 2]


def require_same(ours: Sequence[Array], theirs: Sequence[Array], what: str) -> None:
    for got, want in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-4, err_msg=what)
