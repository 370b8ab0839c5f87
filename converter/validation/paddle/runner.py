"""Run the source in the user's own Paddle, in a child process."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error, located, require
from paddleops.converter.program.feeds import fed_array, fed_offsets
from paddleops.converter.program.ir import Program, lod_name
from paddleops.converter.storage.npz import read_npz, write_npz
from paddleops.converter.validation.paddle.files import stage

_LAST_LINES = 8


@dataclass(frozen=True)
class Recording:
    """What Paddle computed from each set of inputs, by output. None where it rejected them."""

    outputs: Sequence[dict[str, Array] | None]
    release: str | None = None
    notes: tuple[str, ...] = ()


class RealPaddle:
    def __init__(self, python: str | PathLike[str], source: Program) -> None:
        require(isinstance(python, str | PathLike), "paddle must be the path of a Python")
        self.place, self.source = f"--paddle {os.fspath(python)}", source
        with located(self.place):
            require(
                source.format in ("ProgramDesc", "PIR"),
                "Paddle cannot load a program.json. It runs only the models that it saves.",
            )
            found = shutil.which(python)
            require(found, "there is no such program. Name a Python interpreter that has Paddle.")
            self.python = str(found)

    def run(self, program: Program, inputs: Sequence[Mapping[str, Any]]) -> Recording:
        """`program` is the source with the model's edits."""
        with TemporaryDirectory() as scratch, located(self.place):
            folder = Path(scratch)
            job = stage(self.source, program, folder) | {"runs": len(inputs)}
            (folder / "job.json").write_text(json.dumps(job), "utf-8")
            for number, feeds in enumerate(inputs):
                write_npz(folder / f"inputs{number}.npz", by_position(program, feeds))
            outcome = self._run_child(folder)
            failures: list[str | None] = outcome["failures"]
            outputs = [
                None if failure else _by_name(program, read_npz(folder / f"outputs{number}.npz"))
                for number, failure in enumerate(failures)
            ]
            release, notes = outcome["release"], self._release_notes(outcome["release"])
            if all(failures):
                problem = f"Paddle {release} fails on every input that was tried:"
                advice = "Give it inputs that it accepts, with --feed or --input-shape."
                raise Error("\n".join([problem, _tail(str(failures[0])), advice, *notes]))
        for feeds, failure in zip(inputs, failures, strict=True):
            if failure:
                shapes = ", ".join(str(list(np.shape(feeds[f.name]))) for f in program.feeds)
                reason = " ".join(_tail(failure).split())
                notes.append(
                    f"Paddle rejects the inputs {shapes}, which are left out: {reason:.300}"
                )
        return Recording(outputs, release, tuple(notes))

    def _run_child(self, folder: Path) -> dict[str, Any]:
        child = subprocess.run(
            [self.python, copy_script("child.py", folder)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        outcome = _read_outcome(folder)
        if outcome.get("stage") != "done":
            raise self.failure(folder, child.returncode, child.stdout)
        return outcome

    def failure(self, folder: Path, code: int, log: str) -> Error:
        """Why the child in this folder ended early, with this exit code."""
        outcome = _read_outcome(folder)
        ending = f"signal {-code}" if code < 0 else f"exit status {code}"
        failed = "failed" if "error" in outcome else f"crashed, with {ending},"
        paddle = f"Paddle {outcome.get('release')}"
        problem = {
            None: f"it is not Python 3.7 or later: it ended with {ending}, and ran nothing",
            "import": f"this Python has no working Paddle: it {failed} at `import paddle`",
            "load": f"{paddle} {failed} while it loaded the model",
            "run": f"{paddle} {failed} while it ran the model",
        }[outcome.get("stage")]
        notes = self._release_notes(outcome["release"]) if "release" in outcome else []
        lines = [f"{problem}.", _tail(outcome.get("error", log)), *notes]
        return Error("\n".join(filter(None, lines)))

    def _release_notes(self, release: str) -> list[str]:
        ran = tuple(map(int, re.findall(r"\d+", release)[:3]))
        # A PIR file does not tell one patch release from another.
        saved = tuple(self.source.release[: 2 if self.source.format == "PIR" else 3])
        if ran[: len(saved)] == saved:
            return []
        advice = "Releases differ in some ops, and the model follows the one that saved it."
        read_as = ".".join(map(str, saved))
        return [f"Paddle {release} ran, but the file reads as saved by Paddle {read_as}. {advice}"]


def copy_script(name: str, folder: Path) -> Path:
    """A script's own folder comes first on the import path, so it runs from a bare one."""
    (folder / name).write_bytes(resources.files(__package__).joinpath(name).read_bytes())
    return folder / name


def _read_outcome(folder: Path) -> dict[str, Any]:
    report = folder / "outcome.json"
    return json.loads(report.read_text("utf-8")) if report.exists() else {}


def by_position(program: Program, feeds: Mapping[str, Any]) -> dict[str, Array]:
    arrays = {}
    for position, feed in enumerate(program.feeds):
        data = fed_array(feeds, feed)
        # Paddle holds bfloat16 as uint16, and so must a file that any NumPy can read.
        arrays[str(position)] = data.view(np.uint16) if data.dtype.name == "bfloat16" else data
        # As in the model, offsets may be left out if nothing needs them.
        if feed.lod_level and lod_name(feed.name, feed.lod_level - 1) in feeds:
            levels = list(fed_offsets(feeds, feed, len(data)))[::-1]
            arrays |= {lod_name(str(position), k): x for k, x in enumerate(levels)}
    return arrays


def _by_name(program: Program, arrays: Mapping[str, Array]) -> dict[str, Array]:
    names = [name for name, _ in program.fetches]
    named = {}
    for key, x in arrays.items():
        position, dot, level = key.partition(".")
        is_bfloat16 = x.dtype == np.uint16
        named[names[int(position)] + dot + level] = x.view("bfloat16") if is_bfloat16 else x
    return named


def _tail(text: str) -> str:
    """Paddle's messages end with the cause, after pages of call stacks."""
    lines = [line.strip() for line in text.splitlines() if line.strip(" -")]
    starts = [n for n, line in enumerate(lines) if line.startswith("Error Message Summary")]
    kept = lines[starts[-1] + 1 :][:_LAST_LINES] if starts else lines[-_LAST_LINES:]
    return "\n".join(f"  {line:.400}" for line in kept)
