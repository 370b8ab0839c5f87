"""Run a model in each way that it can run, and hold its outputs against the reference's."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error, reporting_bugs, require, suggestion
from paddleops.converter.base.progress import progress
from paddleops.converter.editing import Edits
from paddleops.converter.export import writing
from paddleops.converter.export.build import build
from paddleops.converter.program.ir import Program
from paddleops.converter.reference import Evaluation
from paddleops.converter.runtime.runner import OnnxModel
from paddleops.converter.support import require_support
from paddleops.converter.validation.culprit.describe import culprit_of
from paddleops.converter.validation.dataflow import Usage
from paddleops.converter.validation.inputs.sample import Sample, Sampling
from paddleops.converter.validation.inputs.search import find_samples
from paddleops.converter.validation.inputs.sizes import with_sizes, with_sizes_redeclared
from paddleops.converter.validation.inputs.vacuous import weak_outputs
from paddleops.converter.validation.model_under_test import Subject
from paddleops.converter.validation.paddle.runner import RealPaddle, Recording
from paddleops.converter.validation.report import Report, Row
from paddleops.converter.validation.verdict.comparison import Comparison, compare
from paddleops.converter.validation.verdict.op_by_op import Difference
from paddleops.converter.validation.verdict.trial import Trial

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
    other_inputs: Sequence[Path] = (),
) -> Report:
    """`other_inputs` are files that the caller has read, which a saved culprit must not replace."""
    shapes = Edits.of(input_shapes).input_shapes
    require(expect is None or feeds is not None, "--expect needs the inputs too: give --feed")
    require(expect is None or paddle is None, "give either --expect or --paddle, not both")
    require(feeds is None or not shapes, "give either --feed or --input-shape, not both")
    real_paddle = None if paddle is None else RealPaddle(paddle, source)
    with TemporaryDirectory() as scratch, reporting_bugs(source.source):
        if model is None:
            source, model = with_sizes_redeclared(source, shapes), Path(scratch, "model.onnx")
            with progress("Converting"):
                built = build(source)
            writing.save(built, model)
        subject = Subject(source, model, provider, inputs_are_made_up=feeds is None)
        require_support(subject.program, Evaluation.registry)
        usage = Usage(subject.program)
        if feeds is None:
            with progress("Making up inputs, and running the reference"):
                samples = find_samples(with_sizes(subject.program, shapes), usage)
                samples = [_fit_sample(subject, sample) for sample in samples]
            recording = Recording([{}] * len(samples))
        elif real_paddle is None:
            with progress("Running the reference"):
                samples = [Sampling(subject.program, feeds).sample()]
            recording = Recording([_by_output(expect or {}, list(samples[0].expected))])
        else:
            samples = [_sample_if_possible(subject.program, feeds)]
        if real_paddle is not None:
            with progress("Running Paddle"):
                recording = real_paddle.run(subject.program, [sample.feeds for sample in samples])
        validation = _Validation(subject, usage, samples, recording)
        return validation.report(None if folder is None else Path(folder), other_inputs)


@dataclass
class _Validation:
    subject: Subject
    usage: Usage
    samples: Sequence[Sample]
    recording: Recording

    def __post_init__(self) -> None:
        program = self.subject.program
        runs = zip(self.samples, self.recording.outputs, strict=True)
        accepted = [(sample, recorded) for sample, recorded in runs if recorded is not None]
        known = [
            Sample(s.feeds, s.expected | recorded, s.detects_nothing) for s, recorded in accepted
        ]
        self._weak = weak_outputs(program, known)
        self._trials = [
            Trial(
                self.subject,
                self.usage,
                sample,
                recorded,
                () if n else self._outputs_to_follow(sample),
            )
            for n, (sample, recorded) in enumerate(accepted)
        ]

    def report(self, culprit_folder: Path | None, other_inputs: Sequence[Path]) -> Report:
        runs = len(self._trials) + 1
        with progress("Comparing", runs * len(self.subject.ways)) as advance:
            comparisons, difference = self._compare(advance)
        rows = tuple(_row(name, results, self._trials) for name, results in comparisons.items())
        misreadings = dict(pair for trial in self._trials for pair in _misreadings(trial))
        notes = [*self.subject.notes, *self.recording.notes, *self._limits(), *misreadings.values()]
        culprit = None
        if difference:
            culprit, problems = culprit_of(self.subject, difference, culprit_folder, other_inputs)
            notes += problems
        elif any(row.verdict == "mismatch" for row in rows) and not misreadings:
            notes.append(f"no single op was found to differ. {self.subject.precision.suspects}")
        return Report(rows, self.subject.ways, runs, tuple(notes), culprit, self.recording.release)

    def _outputs_to_follow(self, sample: Sample) -> list[str]:
        """A wrong model may give the right class, or the right constant, on a few inputs."""
        return [
            name
            for name, var in self.subject.program.fetches
            if name in self._weak
            or self.subject.precision.is_coarse
            or not sample.choices.isdisjoint(self.usage.ancestors([var]))
        ]

    def _compare(
        self, advance: Callable[[int], None]
    ) -> tuple[dict[str, list[Comparison]], Difference | None]:
        comparisons: dict[str, list[Comparison]] = defaultdict(list)
        mismatched: set[str] = set()
        difference, ways = None, self.subject.ways
        for way in ways:
            # The first inputs come again last: a session that keeps part of a run shows it then.
            for trial in (*self._trials, self._trials[0]):
                for name, result in trial.comparisons(way, mismatched).items():
                    comparisons[name].append(result.seen_with(way) if ways[1:] else result)
                    if result.verdict == "mismatch":
                        mismatched.add(name)
                        difference = difference or trial.trace(way).difference
                advance(1)
        return comparisons, difference

    def _limits(self) -> Iterator[str]:
        """What the check could not show."""
        for name, problem in self._weak.items():
            advice = "Try real inputs, with --feed."
            yield f"{name} {problem}, so this check says little about it. {advice}"
        first = self._trials[0]
        for name in filter(first.is_incidental, first.recorded):
            yield f"Paddle also gives the offsets {name}, which were not compared"
        if not first.sample.expected:
            yield "the reference fails on these inputs, though Paddle does not"
        for name in first.sample.expected if first.recorded else ():
            if name not in first.recorded:
                yield f"Paddle's results lack {name}, so it was compared with the reference"
            elif first.is_random(name):
                yield f"{name} is random, so Paddle's values for it need not be the model's"


def _fit_sample(subject: Subject, sample: Sample) -> Sample:
    feeds = subject.precision.fit_inputs(sample.feeds)
    fitted = sample if feeds is sample.feeds else _sample_if_possible(subject.program, feeds)
    return fitted if fitted.expected else sample


def _sample_if_possible(program: Program, feeds: Mapping[str, Any]) -> Sample:
    """Beside Paddle the reference is only an aid, and may be what is wrong."""
    sampling = Sampling(program, feeds)
    try:
        return sampling.sample()
    except Error:
        return Sample(feeds, {})


def _by_output(expect: Mapping[str, Any], outputs: Sequence[str]) -> dict[str, Array]:
    """Arrays are named as the outputs are, or `arr_0` and so on, as `numpy.savez` numbers them."""
    names = {f"arr_{n}": name for n, name in enumerate(outputs)} | {name: name for name in outputs}
    for key in expect:
        advice = suggestion(str(key), outputs) or f" Its outputs are: {', '.join(outputs)}."
        require(key in names, f"--expect: the program has no output {key!r}.{advice}")
    return {names[key]: np.asarray(array) for key, array in expect.items()}


def _row(name: str, results: Sequence[Comparison], trials: Sequence[Trial]) -> Row:
    worst = max(results, key=lambda result: (_SEVERITY[result.verdict], result.error))
    arrays = [trial.expected[name] for trial in trials if name in trial.expected]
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


def _misreadings(trial: Trial) -> Iterator[tuple[str, str]]:
    """By output, a note that the reference itself contradicts Paddle."""
    for name, reference in trial.sample.expected.items():
        if name in trial.recorded and not trial.is_random(name):
            spreads = trial.rounding.spreads(name, reference)
            result = compare(reference, trial.recorded[name], spreads)
            if result.verdict == "mismatch":
                note = (
                    f"the reference differs from the expected {name} too ({result.detail}). Either "
                    "that comes from another release, other inputs or other weights, or paddleops "
                    "misreads the model."
                )
                yield name, note
