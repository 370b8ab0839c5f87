"""How every benchmark times its sides, and checks that they agree."""

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

import paddleops
from paddleops.converter.runtime import timing
from paddleops.converter.runtime.timing import interleaved
from peers import run

Array = NDArray[Any]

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
    timing.set_threads(options, threads)
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def seconds(call: Callable[[], object], threads: int = 1) -> float:
    """CPU time on one thread, which other work disturbs least. Elapsed time on more."""
    return timing.seconds(call, time.process_time if threads == 1 else time.perf_counter)


def process_cost(*command: str | Path) -> Cost:
    """The CPU time and peak memory of a whole process."""
    spent, peak = run(sys.executable, "-S", "-c", _LAUNCHER, *command).split()
    return Cost(float(spent), int(peak) * RSS_UNIT)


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
