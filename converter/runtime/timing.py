"""The timer of `paddleops bench`, and of the project's benchmarks."""

import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

Name = TypeVar("Name")
Sample = TypeVar("Sample")


def seconds(call: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    call()
    return clock() - start


def interleaved(
    sides: Mapping[Name, Callable[[], Sample]], *, rounds: int, at_least: float = 0
) -> dict[Name, list[Sample]]:
    """Each side's samples. They take turns, for so many rounds and `at_least` so many seconds."""
    samples: dict[Name, list[Sample]] = {name: [] for name in sides}
    order, end = list(sides), time.monotonic() + at_least
    while len(samples[order[0]]) < rounds or time.monotonic() < end:
        for name in order:
            samples[name].append(sides[name]())
        order.append(order.pop(0))
    return samples


def set_threads(options: Any, threads: int) -> None:
    """Prepare `onnxruntime.SessionOptions` for a session that takes turns with others."""
    options.intra_op_num_threads = threads
    # Otherwise one side's idle threads spin on through the next side's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
