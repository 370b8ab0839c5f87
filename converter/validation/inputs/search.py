"""Find inputs that a program accepts, by trying them on the reference."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from paddleops.converter.base.errors import Error, InternalError
from paddleops.converter.program.ir import Feed, Program, Var
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.validation.dataflow import Usage
from paddleops.converter.validation.inputs.plan import (
    SIZES,
    Choice,
    Plan,
    channel_axis,
    choices_of,
    dims_alike,
    likely_plans,
)
from paddleops.converter.validation.inputs.repairs import repair_sizes
from paddleops.converter.validation.inputs.sample import Sample, Sampling
from paddleops.converter.validation.inputs.sizes import require_room
from paddleops.converter.validation.inputs.vacuous import weak_outputs
from paddleops.converter.validation.inputs.values import (
    CAUTIOUS_STYLES,
    PICTURE_STYLES,
    STYLES,
    Inputs,
)

_MOST_TRIES = 300
# A try costs as much as the ops that it gets through. This bounds the sum, in whole runs.
_MOST_RUNS = 40
_MOST_ELEMENTS = 1 << 23
_USUAL_SIZES = (1, 2, 3, 4, 8, 32, 224, 256, 320, 384, 512, 640)
# A dense layer or a position table may suit one size only, though the file declares none.
_SQUARES = (224, 32, 28, 48, 64, 96, 112, 128, 256, 299, 320, 384, 416, 512, 608, 640)


def find_samples(program: Program, usage: Usage, count: int = len(SIZES)) -> list[Sample]:
    """One for each row of SIZES, as far as the program allows."""
    likely = likely_plans(program.feeds)
    if states := _state_choices(program, usage):
        likely.insert(0, replace(likely[0], choices={**likely[0].choices, **states}))
    if not {"height", "width"}.isdisjoint(likely[0].choices.values()):
        squares = [{**SIZES[0], "height": side, "width": side} for side in _SQUARES]
        # Exported detectors often take one picture at a time.
        others = [SIZES[2], *({**sizes, "batch": 1} for sizes in squares)]
        likely += [replace(likely[0], sizes=sizes) for sizes in others]
    # The least that any plan could need. Beyond this, a plan that is too large is just not tried.
    least = replace(likely[0], sizes=dict.fromkeys(SIZES[0], 1) | {"height": 64, "width": 64})
    require_room(program, [least.shape(feed) for feed in program.feeds])
    attempts = [_Search(program, usage, 0).solve(likely)]
    if attempts[0].sample is None:
        raise Error(
            "no made-up input suits this model. Give it sizes with --input-shape NAME=SIZES, or "
            "real inputs with --feed inputs.npz.\n"
            f"The best try failed so: {attempts[0].problem}"
        )
    working = attempts[0].plan
    for seed, sizes in enumerate(SIZES[1:count], 1):
        # Each fallback gives up one more of the new sizes.
        picture = {side: working.sizes[side] for side in ("height", "width")}
        fallbacks = [
            sizes,
            {**sizes, "batch": working.sizes["batch"]},
            {**sizes, "height": 192, "width": 256},
            {**sizes, **picture},
            working.sizes,
        ]
        plans = [replace(working, sizes=each) for each in fallbacks]
        plans[1:1] = _pin_first_axes(program, working, sizes)
        attempts.append(_Search(program, usage, seed).solve(plans))
    return [attempt.sample for attempt in attempts if attempt.sample]


def _state_choices(program: Program, usage: Usage) -> dict[str, Choice]:
    """An RNN's states have the batch on their second axis, between two sizes that it fixes."""
    choices: dict[str, Choice] = {}
    for feed in program.feeds:
        if state := usage.state_shape(feed):
            sizes: list[Choice] = [state[0], "batch", state[1]]
            choices |= {d: n for d, n in zip(feed.shape, sizes, strict=True) if isinstance(d, str)}
    return choices


def _pin_first_axes(program: Program, working: Plan, sizes: Mapping[str, int]) -> list[Plan]:
    """New sizes, but for one input's first axis: that may have equalled the batch by chance."""
    firsts = [d for feed in program.feeds[1:] for d in feed.shape[:1] if isinstance(d, str)]
    groups = dict.fromkeys(tuple(dims_alike(program.feeds[1:], dim)) for dim in firsts)
    return [
        replace(working, sizes=sizes, choices={**working.choices, **pins})
        for pins in ({dim: working.size(dim) for dim in group} for group in groups)
    ]


@dataclass(frozen=True)
class _Attempt:
    plan: Plan
    progress: int  # the ops that ran
    sample: Sample | None = None
    problem: str = ""
    suspects: frozenset[Var] = frozenset()  # the variables of the op that failed
    sizes: frozenset[int] = frozenset()  # and their sizes
    repairs: tuple[Plan, ...] = ()  # plans under which those may fit


class _Search:
    """Hill climbing: change the failing op's inputs, and keep a change that gets further."""

    def __init__(self, program: Program, usage: Usage, seed: int) -> None:
        self._program = program
        self._usage = usage
        self._seed = seed
        self._random = Random(seed)

    def solve(self, plans: list[Plan]) -> _Attempt:
        best, tried = self._try(plans[0]), [plans[0]]
        allowance = _MOST_RUNS * len(self._program.ops) + 4 * _MOST_TRIES
        for tries in range(1, _MOST_TRIES):
            if best.sample or allowance < 0:
                break
            if tries < len(plans):
                plan = plans[tries]
            else:
                plan = next((p for p in best.repairs if p not in tried), None) or self._mutate(best)
            elements = sum(math.prod(plan.shape(feed)) for feed in self._program.feeds)
            if (tries < len(plans) or elements <= _MOST_ELEMENTS) and plan not in tried:
                tried.append(plan)
                attempt = self._try(plan)
                allowance -= attempt.progress
                if attempt.sample or attempt.progress > best.progress:
                    best = attempt
        return self._avoid_vacuous(best)

    def _try(self, plan: Plan) -> _Attempt:
        try:
            require_room(self._program, [plan.shape(feed) for feed in self._program.feeds])
        except Error as error:
            return _Attempt(plan, -1, problem=str(error))
        feeds = Inputs(self._program, self._usage, plan, self._seed).arrays()
        evaluation = Sampling(self._program, feeds)
        try:
            return _Attempt(plan, len(self._program.ops), evaluation.sample())
        except InternalError:
            raise
        except Error as error:
            suspects = frozenset(evaluation.latest.all_reads if evaluation.latest else ())
            operands = [evaluation.values.get(var) for var in suspects]
            sizes = frozenset(n for x in operands if isinstance(x, Ragged) for n in x.data.shape)
            repairs = self._repairs(plan, evaluation)
            return _Attempt(plan, evaluation.progress, None, str(error), suspects, sizes, repairs)

    def _repairs(self, plan: Plan, evaluation: Sampling) -> tuple[Plan, ...]:
        if (op := evaluation.latest) is None:
            return ()
        sources = self._usage.ancestors(op.reads)
        feeds = [feed for feed in self._program.feeds if feed.var in sources]
        operands = [evaluation.values.get(var) for var in op.reads]
        arrays = [x.data for x in operands if isinstance(x, Ragged)]
        free_axis = None
        if op.type == "concat" and arrays:
            axis = op.kwargs.get("axis", op.args[-1] if len(op.args) > 1 else 0)
            # An axis that is a tensor is the last operand.
            free_axis = axis if isinstance(axis, int) else int(arrays[-1].sum())
        return tuple(repair_sizes(plan, feeds, [x.shape for x in arrays], free_axis))

    def _mutate(self, attempt: _Attempt) -> Plan:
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
        changed = dict.fromkeys(pick([[name], alike, dims_alike(feeds, name)]), choice or 1)
        return replace(plan, choices={**plan.choices, **changed})

    def _avoid_vacuous(self, attempt: _Attempt) -> _Attempt:
        """Try other numbers if the outputs are NaN or constant, since those prove little."""
        if attempt.sample is None or not self._is_vacuous(attempt.sample):
            return attempt
        floats = [feed for feed in self._program.feeds if feed.dtype.kind == "f"]
        pictures = [feed for feed in floats if channel_axis(feed) is not None]
        for feeds, choices in ((pictures, PICTURE_STYLES), (floats, CAUTIOUS_STYLES)):
            for style in choices if feeds else ():
                styles = {**attempt.plan.styles, **{feed.name: style for feed in feeds}}
                other = self._try(replace(attempt.plan, styles=styles))
                if other.sample and not self._is_vacuous(other.sample):
                    return other
        return attempt

    def _is_vacuous(self, sample: Sample) -> bool:
        has_nan = any(x.dtype.kind == "f" and np.isnan(x).any() for x in sample.expected.values())
        return has_nan or len(weak_outputs(self._program, [sample])) == len(self._program.fetches)


def _kind(plan: Plan, name: str) -> Choice:
    """Dimensions of one kind may have to change together."""
    return "height" if plan.choices[name] == "width" else plan.choices[name]
