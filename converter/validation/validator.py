"""Run a model in each way that it can run, and hold its outputs against the reference's."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx

from paddleops.converter import export, writing
from paddleops.converter.dtypes import Array
from paddleops.converter.editing import Edits, edited
from paddleops.converter.errors import Error
from paddleops.converter.metadata import EDITS
from paddleops.converter.program import Program
from paddleops.converter.reference import Evaluation, evaluate
from paddleops.converter.reference.random import RANDOM_OPS
from paddleops.converter.runtime import OnnxModel, Runner
from paddleops.converter.support import require_support
from paddleops.converter.validation.comparison import Comparison, compare
from paddleops.converter.validation.report import Report, Row
from paddleops.converter.validation.rounding import shaken_results
from paddleops.converter.validation.search import Sample, find_samples
from paddleops.converter.validation.usage import Usage
from paddleops.custom_ops.registration import is_available
from paddleops.custom_ops.signatures import DOMAIN

_STANDARD, _CUSTOM = "standard operators", "Python custom ops"
_SEVERITY = {"not judged": 0, "ok": 1, "mismatch": 2}
# An output whose range is within this many tolerances would look the same in a wrong model.
_FEWEST_TOLERANCES = 10


def validate(
    program: Program, model: "OnnxModel | None", feeds: Mapping[str, Any] | None, provider: str
) -> Report:
    if model is None:
        with TemporaryDirectory() as folder:
            writing.save(export.build(program), Path(folder, "model.onnx"))
            return validate(program, Path(folder, "model.onnx"), feeds, provider)
    runners, notes = {_STANDARD: Runner(model, provider, python_ops=program.python_ops)}, []
    program = edited(program, Edits.from_json(runners[_STANDARD].metadata.get(EDITS, "{}")))
    require_support(program, Evaluation.registry)
    if _has_custom_ops(model):
        if is_available():
            runners[_CUSTOM] = Runner(model, provider, True, program.python_ops)
        else:
            notes.append("the Python custom ops were not run: onnxruntime-extensions is missing")
    usage = Usage(program)
    samples = (
        find_samples(program, usage) if feeds is None else [Sample(feeds, evaluate(program, feeds))]
    )
    random = {name for name, var in program.fetches if usage.is_computed_by(var, RANDOM_OPS)}

    # The first inputs come again last: a session that keeps something of a run shows it then.
    order = [*range(len(samples)), 0]
    shaken_runs = cache(lambda index: shaken_results(program, samples[index].feeds))

    def shaken(index: int, name: str) -> list[Array]:
        return [results[name] for results in shaken_runs(index)]

    comparisons: dict[str, list[Comparison]] = defaultdict(list)
    for way, runner in runners.items():
        for index in order:
            for name, result in _compared(runner, samples[index], random, partial(shaken, index)):
                comparisons[name].append(result.seen_with(way) if len(runners) > 1 else result)
    rows = [_row(name, results, samples) for name, results in comparisons.items()]
    notes += _weaknesses(rows, samples, program)
    return Report(tuple(rows), tuple(runners), len(order), tuple(notes))


def _has_custom_ops(model: OnnxModel) -> bool:
    if isinstance(model, str | PathLike):
        model = onnx.load(model, format="protobuf", load_external_data=False)
    return any(opset.domain == DOMAIN for opset in model.opset_import)


def _compared(
    runner: Runner, sample: Sample, random: set[str], shaken: Callable[[str], list[Array]]
) -> Iterator[tuple[str, Comparison]]:
    try:
        results = runner.run(sample.feeds)
    except Error as error:
        yield from ((name, Comparison("mismatch", detail=str(error))) for name in sample.expected)
        return
    for name, want in sample.expected.items():
        if name not in results:
            yield name, Comparison("mismatch", detail="the model has no such output")
        elif name in random and results[name].dtype == want.dtype:
            yield name, Comparison("not judged", detail="it depends on a random op")
        else:
            yield name, compare(results[name], want, partial(shaken, name))


def _row(name: str, results: Sequence[Comparison], samples: Sequence[Sample]) -> Row:
    worst = max(results, key=lambda result: (_SEVERITY[result.verdict], result.error))
    arrays = [sample.expected[name] for sample in samples]
    values = np.concatenate([_finite(array) for array in arrays])
    low, high = (float(values.min()), float(values.max())) if values.size else (None, None)
    shapes = tuple(dict.fromkeys(array.shape for array in arrays))
    unjudged = [result.detail for result in results if result.verdict == "not judged"]
    detail = worst.detail or (f"in {len(unjudged)} runs, {unjudged[0]}" if unjudged else "")
    dtype = arrays[0].dtype.name
    return Row(name, dtype, shapes, low, high, worst.error, worst.tolerance, worst.verdict, detail)


def _finite(array: Array) -> Array:
    values = np.real(array).astype(np.float64).ravel()
    return values[np.isfinite(values)]


def _weaknesses(rows: Sequence[Row], samples: Sequence[Sample], program: Program) -> Iterator[str]:
    advice = "so this check says little about it. Try real inputs, with --feed."
    fetched = {name for name, _ in program.fetches}
    for row in (row for row in rows if row.name in fetched):
        arrays = [sample.expected[row.name] for sample in samples]
        # Paddle 1.x's detectors give a lone -1 for "nothing".
        if all(x.size == 0 or (x.shape == (1, 1) and x.item() == -1) for x in arrays):
            yield f"{row.name} is empty in every run: nothing was detected, {advice}"
        elif row.low is None or row.high is None:
            yield f"{row.name} is never finite, {advice}"
        elif (
            row.high - row.low <= _FEWEST_TOLERANCES * row.tolerance
            and sum(x.size for x in arrays) > 1
        ):
            yield f"{row.name} is nearly constant, {advice}"
