"""Run a model in each way that it can run, and hold its outputs against the reference's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from paddleops.converter import export, writing
from paddleops.converter.dtypes import Array
from paddleops.converter.errors import require, suggestion
from paddleops.converter.program import Program
from paddleops.converter.reference import Evaluation
from paddleops.converter.reference.random import RANDOM_OPS
from paddleops.converter.runtime import OnnxModel
from paddleops.converter.support import require_support
from paddleops.converter.validation.comparison import Comparison, compare
from paddleops.converter.validation.culprit import culprit_of
from paddleops.converter.validation.half_trial import HalfTrial
from paddleops.converter.validation.report import Report, Row
from paddleops.converter.validation.rounding import Rounding
from paddleops.converter.validation.sample import Sample, Sampling
from paddleops.converter.validation.search import find_samples
from paddleops.converter.validation.subject import Subject
from paddleops.converter.validation.trial import Trial
from paddleops.converter.validation.usage import Usage
from paddleops.converter.validation.weakness import weak_outputs

_SEVERITY = {"not judged": 0, "ok": 1, "mismatch": 2}


def validate(
    source: Program,
    model: "OnnxModel | None",
    feeds: Mapping[str, Any] | None,
    *,
    expect: Mapping[str, Any] | None,
    provider: str,
    folder: str | PathLike[str] | None,
    paddle: str | PathLike[str] | None = None,
    input_shapes: Mapping[str, Sequence[int | str | None]] | None = None,
) -> Report:
    require(expect is None or feeds is not None, "--expect needs the inputs too: give --feed")
    with TemporaryDirectory() as scratch:
        if model is None:
            model = Path(scratch, "model.onnx")
            writing.save(export.build(source), model)
        subject = Subject(source, model, provider)
        return _validate(subject, feeds, expect or {}, None if folder is None else Path(folder))


def _validate(
    subject: Subject,
    feeds: Mapping[str, Any] | None,
    expect: Mapping[str, Any],
    culprit_folder: Path | None,
) -> Report:
    program = subject.program
    require_support(program, Evaluation.registry)
    usage = Usage(program)
    samples = find_samples(program, usage) if feeds is None else [Sampling(program, feeds).sample()]
    recorded = _by_output(expect, list(samples[0].expected))
    weak = weak_outputs(program, samples)
    roundings = [Rounding(program, sample.feeds) for sample in samples]

    comparisons: dict[str, list[Comparison]] = defaultdict(list)
    mismatched: set[str] = set()
    difference = None
    trial_of = HalfTrial if subject.is_halved else Trial
    for way in subject.ways:
        trials = [
            trial_of(subject, usage, way, sample, rounding, recorded, () if number else weak)
            for number, (sample, rounding) in enumerate(zip(samples, roundings, strict=True))
        ]
        # The first inputs come again last: a session that keeps something of a run shows it then.
        for trial in (*trials, trials[0]):
            for name, result in trial.comparisons(mismatched).items():
                comparisons[name].append(result.seen_with(way) if subject.ways[1:] else result)
                if result.verdict == "mismatch":
                    mismatched.add(name)
                    if not subject.is_halved:
                        difference = difference or trial.trace.difference

    rows = tuple(_row(name, results, samples) for name, results in comparisons.items())
    notes = [*subject.notes, *_weakness_notes(weak)]
    if recorded:
        notes += _recording_notes(program, usage, recorded, samples[0], roundings[0])
    culprit = None
    if difference:
        culprit, problems = culprit_of(subject, difference, culprit_folder)
        notes += problems
    elif mismatched and not subject.is_halved:
        notes.append(
            "no single op was found to differ. Suspect the inputs' and outputs' declarations, "
            "the offsets, or a fusion that ONNX Runtime makes."
        )
    return Report(rows, subject.ways, len(samples) + 1, tuple(notes), culprit)


def _by_output(expect: Mapping[str, Any], outputs: Sequence[str]) -> dict[str, Array]:
    """Arrays are named as the outputs are, or `arr_0` and so on, as `numpy.savez` numbers them."""
    names = {f"arr_{n}": name for n, name in enumerate(outputs)} | {name: name for name in outputs}
    for key in expect:
        advice = suggestion(str(key), outputs) or f" Its outputs are: {', '.join(outputs)}."
        require(key in names, f"--expect: the program has no output {key!r}.{advice}")
    return {names[key]: np.asarray(array) for key, array in expect.items()}


def _row(name: str, results: Sequence[Comparison], samples: Sequence[Sample]) -> Row:
    worst = max(results, key=lambda result: (_SEVERITY[result.verdict], result.error))
    arrays = [sample.expected[name] for sample in samples]
    values = np.concatenate([np.real(array).astype(np.float64).ravel() for array in arrays])
    values = values[np.isfinite(values)]
    details = [result.detail for result in results if result.detail]
    detail = worst.detail if worst.verdict == "mismatch" else next(iter(details), "")
    if worst.verdict == "ok" and 0 < len(details) < len(results):
        detail = f"in {len(details)} of {len(results)} runs, {detail}"
    return Row(
        name=name,
        dtype=arrays[0].dtype.name,
        shapes=tuple(dict.fromkeys(array.shape for array in arrays)),
        low=float(values.min()) if values.size else None,
        high=float(values.max()) if values.size else None,
        error=worst.error,
        tolerance=worst.tolerance,
        verdict=worst.verdict,
        detail=detail,
        unjudged=max(result.unjudged for result in results),
    )


def _weakness_notes(weak: Mapping[str, str]) -> Iterator[str]:
    for name, problem in weak.items():
        yield f"{name} {problem}, so this check says little about it. Try real inputs, with --feed."


def _recording_notes(
    program: Program,
    usage: Usage,
    recorded: Mapping[str, Array],
    sample: Sample,
    rounding: Rounding,
) -> Iterator[str]:
    for name, var in program.fetches:
        reference = sample.expected[name]
        if name not in recorded:
            yield f"no array is expected for {name}, so it was compared with the reference"
        elif not usage.is_computed_by(var, RANDOM_OPS):
            result = compare(reference, recorded[name], rounding.spreads(name, reference))
            if result.verdict == "mismatch":
                yield (
                    f"the reference differs from the expected {name} too ({result.detail}). Either "
                    "that comes from other inputs or weights, or paddleops misreads the model."
                )
