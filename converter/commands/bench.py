"""`paddleops bench`: time ONNX files, and Paddle itself, in turns on the same inputs."""

import os
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from paddleops.converter.base.aliases import InputShapes
from paddleops.converter.base.errors import located, note, require
from paddleops.converter.base.metadata_keys import TARGET
from paddleops.converter.base.progress import progress
from paddleops.converter.commands.common_inputs import Candidate, common_program, inputs_for
from paddleops.converter.editing import Edits
from paddleops.converter.export import writing
from paddleops.converter.export.build import build
from paddleops.converter.program.ir import Program
from paddleops.converter.runtime.onnx_files import total_bytes
from paddleops.converter.runtime.providers import CUDA, provider_named
from paddleops.converter.runtime.runner import OnnxModel, Runner, without_weights
from paddleops.converter.runtime.timing import interleaved, seconds
from paddleops.converter.validation.inputs.sizes import with_sizes_redeclared
from paddleops.converter.validation.paddle.runner import RealPaddle
from paddleops.converter.validation.paddle.timing import Predictor, start_predictor

_LOADS = 3  # the first also starts the runtime and reads the disk, so the median is taken
_WARM_UP_TURNS = 3
# A quick model runs many times in a turn, so that it does not always meet cold caches.
_TURN_SECONDS = 0.05
_MOST_THREADS = 1024


@dataclass(frozen=True)
class _Side:
    name: str
    bytes: int
    loads: Sequence[float]
    take_turn: Callable[[], list[float]]  # gives the seconds of each run


def bench(
    source: Program,
    models: Sequence[OnnxModel],
    feeds: Mapping[str, Any] | None,
    *,
    input_shapes: InputShapes,
    paddle: str | PathLike[str] | None,
    provider: str,
    threads: int,
    rounds: int,
) -> dict[str, Any]:
    shapes = Edits.of(input_shapes).input_shapes
    require(feeds is None or not shapes, "give either --feed or --input-shape, not both")
    for name, count in (("threads", threads), ("rounds", rounds)):
        require(isinstance(count, int) and count > 0, f"--{name} must be 1 or more, not {count!r}")
    require(threads <= _MOST_THREADS, f"--threads must be at most {_MOST_THREADS}, not {threads}")
    provider, _ = provider_named(provider)
    real_paddle = None if paddle is None else RealPaddle(paddle, source)
    names = [_name_of(model, number) for number, model in enumerate(models, 1)]
    with ExitStack() as cleanup:
        if not models:
            path = Path(cleanup.enter_context(TemporaryDirectory()), "model.onnx")
            source = with_sizes_redeclared(source, shapes)
            with progress("Converting"):
                built = build(source)
            writing.save(built, path)
            names, models = ["converted now"], [path]
        with progress("Loading"):
            loaded = [_load(source, model, provider, threads) for model in models]
        candidates = [
            Candidate.of(source, name, runner)
            for name, (runner, _) in zip(names, loaded, strict=True)
        ]
        _note_other_targets(candidates, provider)
        program = common_program(candidates)
        inputs = inputs_for(program, feeds, shapes)
        sides = [
            _onnx_side(candidate, model, loads, candidate.rename(inputs, program))
            for candidate, model, (_, loads) in zip(candidates, models, loaded, strict=True)
        ]
        if real_paddle:
            started = start_predictor(
                real_paddle,
                program,
                inputs,
                wants_gpu=provider == CUDA,
                threads=threads,
                loads=_LOADS,
            )
            with progress("Starting Paddle"):
                sides.append(_paddle_side(source, cleanup.enter_context(started)))
        rows = _measure(sides, rounds)
    return {
        "provider": provider,
        "threads": threads,
        "inputs": {name: list(np.shape(array)) for name, array in inputs.items()},
        "inputs_are_made_up": feeds is None,
        "rows": rows,
    }


def _name_of(model: OnnxModel, number: int) -> str:
    return os.fspath(model) if isinstance(model, str | PathLike) else f"model {number}"


def _note_other_targets(candidates: Sequence[Candidate], provider: str) -> None:
    for candidate in candidates:
        target = candidate.runner.metadata.get(TARGET, "onnxruntime")
        if target != "onnxruntime" and not provider.lower().startswith(target):
            note(
                f"{candidate.name} is for --target {target}, but is timed in ONNX Runtime's "
                f"{provider}. Its speed in {target} may be quite different."
            )


def _load(
    source: Program, model: OnnxModel, provider: str, threads: int
) -> tuple[Runner, list[float]]:
    """The model's session, and the seconds that each load took."""
    latest: list[Runner] = []

    def load() -> None:
        latest.append(Runner(model, provider, python_ops=source.python_ops, threads=threads))

    loads = []
    for _ in range(_LOADS):
        latest.clear()  # so that two are never in memory, and freeing one is not timed
        loads.append(seconds(load))
    return latest[0], loads


def _onnx_side(
    candidate: Candidate, model: OnnxModel, loads: Sequence[float], feeds: Mapping[str, Any]
) -> _Side:
    with located(candidate.name):
        run = partial(candidate.runner.run_checked, candidate.runner.inputs_for(feeds))

    def take_turn() -> list[float]:
        end = time.perf_counter() + _TURN_SECONDS
        with located(candidate.name):
            times = [seconds(run)]
            while time.perf_counter() < end:
                times.append(seconds(run))
        return times

    return _Side(candidate.name, total_bytes(model, without_weights(model)), loads, take_turn)


def _paddle_side(source: Program, predictor: Predictor) -> _Side:
    files = {source.files[0], *(w.stored[0] for w in source.weights.values() if w.stored)}
    return _Side(
        f"Paddle {predictor.release} ({predictor.device})",
        sum(file.stat().st_size for file in files),
        predictor.loads,
        partial(predictor.run_for, _TURN_SECONDS),
    )


def _measure(sides: Sequence[_Side], rounds: int) -> list[dict[str, Any]]:
    with progress("Timing", len(sides) * (_WARM_UP_TURNS + rounds)) as advance:

        def take_turn(side: _Side) -> list[float]:
            times = side.take_turn()
            advance(1)
            return times

        turns = {number: partial(take_turn, side) for number, side in enumerate(sides)}
        samples = interleaved(turns, rounds=_WARM_UP_TURNS + rounds)
    return [
        _row(side, [run for turn in samples[number][_WARM_UP_TURNS:] for run in turn])
        for number, side in enumerate(sides)
    ]


def _row(side: _Side, runs: Sequence[float]) -> dict[str, Any]:
    return {
        "name": side.name,
        "bytes": side.bytes,
        "load_ms": 1000 * statistics.median(side.loads),
        "median_ms": 1000 * statistics.median(runs),
        "p95_ms": 1000 * float(np.percentile(runs, 95)),
        "runs": len(runs),
    }
