"""Time the source in the user's own Paddle. A child process holds it, and runs it on request."""

import json
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from paddleops.converter.base.errors import located
from paddleops.converter.program.ir import Program
from paddleops.converter.storage.npz import write_npz
from paddleops.converter.validation.paddle.files import stage
from paddleops.converter.validation.paddle.runner import RealPaddle, by_position, copy_script

# Starts each answer, since a Python's start-up hooks can print before the script runs.
_ANSWER = "answer: "


class Predictor(NamedTuple):
    release: str
    device: str
    loads: list[float]  # the seconds of each
    run_for: Callable[[float], list[float]]  # runs for so many seconds, and gives each run's


@contextmanager
def start_predictor(
    paddle: RealPaddle,
    program: Program,
    feeds: Mapping[str, Any],
    *,
    threads: int,
    wants_gpu: bool,
    loads: int,
) -> Iterator[Predictor]:
    """`program` is the source with the model's edits."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with located(paddle.place):
            job = stage(paddle.source, program, folder)
            job |= {"threads": threads, "wants_gpu": wants_gpu, "loads": loads}
            (folder / "job.json").write_text(json.dumps(job), "utf-8")
            write_npz(folder / "inputs.npz", by_position(program, feeds))
            child = _Child(paddle, folder)
        try:
            yield Predictor(**child.answer(), run_for=child.run_for)
        finally:
            child.stop()


class _Child:
    def __init__(self, paddle: RealPaddle, folder: Path) -> None:
        self._paddle, self._folder = paddle, folder
        copy_script("child.py", folder)
        with (folder / "log.txt").open("wb") as log:
            self._process: Any = subprocess.Popen(
                [paddle.python, copy_script("timing_child.py", folder)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                errors="replace",
            )

    def run_for(self, seconds: float) -> list[float]:
        with suppress(OSError):  # if it has ended, `answer` says why
            print(seconds, file=self._process.stdin, flush=True)
        return self.answer()

    def answer(self) -> Any:
        for line in self._process.stdout:
            if line.startswith(_ANSWER):
                return json.loads(line.removeprefix(_ANSWER))
        status = self._process.wait()
        log = (self._folder / "log.txt").read_text("utf-8", "replace")
        with located(self._paddle.place):
            raise self._paddle.failure(self._folder, status, log)

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass
