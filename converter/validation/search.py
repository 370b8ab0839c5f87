"""Find inputs that a program accepts, by trying them on the reference."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np

from paddleops.converter.dtypes import Array
from paddleops.converter.errors import Error
from paddleops.converter.program import Feed, Op, Program, Var
from paddleops.converter.reference import Evaluation
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.validation.inputs import STYLES, Inputs
from paddleops.converter.validation.plan import SIZES, Choice, Plan, choices_of, likely_plans
from paddleops.converter.validation.usage import Usage

_MOST_TRIES = 300
# A try costs as much as the ops that it gets through. This bounds the sum, in whole runs.
_MOST_RUNS = 25
_MOST_ELEMENTS = 1 << 23
_USUAL_SIZES = (1, 2, 3, 4, 8, 32, 224, 256, 320, 384, 512, 640)


@dataclass(frozen=True)
class Sample:
    feeds: Mapping[str, Any]
    expected: dict[str, Array]


def find_samples(program: Program, usage: Usage, count: int = len(SIZES)) -> list[Sample]:
    """One for each row of SIZES, as far as the program allows."""
    attempts = [_Search(program, usage, 0).solve(likely_plans(program.feeds))]
    if attempts[0].sample is None:
        raise Error(
            "no made-up input suits this model. Give it real ones with --feed inputs.npz.\n"
            f"The best try failed so: {attempts[0].problem}"
        )
    working = attempts[0].plan
    for seed, sizes in enumerate(SIZES[1:count], 1):
        # Each fallback gives up one more of the new sizes.
        fallbacks = [sizes, {**sizes, "height": 192, "width": 256}, working.sizes]
        plans = [replace(working, sizes=each) for each in fallbacks]
        attempts.append(_Search(program, usage, seed).solve(plans))
    return [attempt.sample for attempt in attempts if attempt.sample]


@dataclass(frozen=True)
class _Attempt:
    plan: Plan
    progress: int  # the ops that ran
    sample: Sample | None = None
    problem: str = ""
    suspects: frozenset[Var] = frozenset()  # the variables of the op that failed
    sizes: frozenset[int] = frozenset()  # and their sizes


class _Watched(Evaluation):
    progress = 0
    latest: Op | None = None

    def run_op(self, op: Op) -> None:
        self.latest = op
        super().run_op(op)
        self.progress += 1


class _Search:
    """Climb: change what leads to the op that fails, and keep a change that gets further."""

    def __init__(self, program: Program, usage: Usage, seed: int) -> None:
        self._program = program
        self._usage = usage
        self._seed = seed
        self._random = Random(seed)

    def solve(self, plans: list[Plan]) -> _Attempt:
        best = self._try(plans[0])
        allowance = _MOST_RUNS * len(self._program.ops) + 4 * _MOST_TRIES
        for tries in range(1, _MOST_TRIES):
            if best.sample or allowance < 0:
                break
            plan = plans[tries] if tries < len(plans) else self._changed(best)
            if sum(math.prod(plan.shape(feed)) for feed in self._program.feeds) <= _MOST_ELEMENTS:
                attempt = self._try(plan)
                allowance -= attempt.progress
                if attempt.sample or attempt.progress > best.progress:
                    best = attempt
        return self._without_nan(best)

    def _try(self, plan: Plan) -> _Attempt:
        feeds = Inputs(self._program, self._usage, plan, self._seed).arrays()
        evaluation = _Watched(self._program, feeds)
        try:
            expected = evaluation.results()
        except Error as error:
            suspects = frozenset(evaluation.latest.all_reads if evaluation.latest else ())
            operands = [evaluation.values.get(var) for var in suspects]
            sizes = frozenset(n for x in operands if isinstance(x, Ragged) for n in x.data.shape)
            return _Attempt(plan, evaluation.progress, None, str(error), suspects, sizes)
        return _Attempt(plan, evaluation.progress, Sample(feeds, expected))

    def _changed(self, attempt: _Attempt) -> Plan:
        sources = self._usage.ancestors(attempt.suspects)
        feeds = [feed for feed in self._program.feeds if feed.var in sources]
        plan = attempt.plan
        for _ in range(self._random.choice([1, 1, 2, 3])):
            plan = self._one_change(plan, feeds or list(self._program.feeds), sorted(attempt.sizes))
        return plan

    def _one_change(self, plan: Plan, feeds: list[Feed], nearby_sizes: list[int]) -> Plan:
        pick = self._random.choice
        names = [name for feed in feeds for name in choices_of(feed)]
        if not names or self._random.random() < 0.25:
            styles = {pick(feeds).name: self._random.randrange(STYLES)} if feeds else {}
            return replace(plan, styles={**plan.styles, **styles})
        name = pick(names)
        pools: list[Sequence[Choice]] = [list(plan.sizes), nearby_sizes or [1], _USUAL_SIZES]
        choice = pick(pick(pools))
        alike = [other for other in plan.choices if _kind(plan, other) == _kind(plan, name)]
        changed = dict.fromkeys(pick([[name], alike]), choice or 1)
        return replace(plan, choices={**plan.choices, **changed})

    def _without_nan(self, attempt: _Attempt) -> _Attempt:
        """NaN agrees with NaN, and so proves little. Positive numbers may give none."""
        if attempt.sample is None or not _has_nan(attempt.sample):
            return attempt
        for style in (1, 2):
            styles = {feed.name: style for feed in self._program.feeds if feed.dtype.kind == "f"}
            other = self._try(replace(attempt.plan, styles={**attempt.plan.styles, **styles}))
            if other.sample and not _has_nan(other.sample):
                return other
        return attempt


def _kind(plan: Plan, name: str) -> Choice:
    """Dimensions of one kind may have to change together."""
    return "height" if plan.choices[name] == "width" else plan.choices[name]


def _has_nan(sample: Sample) -> bool:
    return any(x.dtype.kind == "f" and np.isnan(x).any() for x in sample.expected.values())
