"""Follow a model op by op. The reference computes each op from the model's own operands.

Rounding errors then cannot accumulate, both sides see the same near ties and random draws, and
the first op that differs is the one at fault.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error
from paddleops.converter.ops import traits_of
from paddleops.converter.program.ir import Op, Program, Var, ancestors, dependencies, walk
from paddleops.converter.program.tensor_names import labels_of
from paddleops.converter.reference import Evaluation
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.validation.inputs.sample import Sample
from paddleops.converter.validation.model_under_test import Subject
from paddleops.converter.validation.verdict.comparison import (
    Comparison,
    Spread,
    compare,
    compare_draws,
)
from paddleops.converter.validation.verdict.intermediates import Probe, probe
from paddleops.converter.validation.verdict.noise import Rounding


@dataclass(frozen=True)
class Difference:
    var: Var
    # The variable's op comes last. Before it are those whose results the model does not keep.
    ops: Sequence[Op]
    values: Mapping[Var, Any]  # what they read and, by the reference, what they write
    comparison: Comparison
    way: str
    is_slight: bool = False  # within the tolerance of a whole model


@dataclass(frozen=True)
class Trace:
    difference: Difference | None = None
    agreeing: int = 0  # tensors
    # Only if no op differs: each output of the followed run, and the reference's value for it.
    outputs: Mapping[str, tuple[Array, Array]] = field(default_factory=dict)
    unchecked: frozenset[Var] = frozenset()  # the model's values for these were taken on trust
    before_choices: Mapping[Var, Array] = field(default_factory=dict)  # as the model has them


def trace(subject: Subject, way: str, sample: Sample) -> Trace:
    program, feeds = subject.program, sample.feeds
    names = labels_of(program) | {var: name for name, var in program.fetches}
    try:
        observed = probe(subject, way, feeds, set(names.values()))
    except Error:
        return Trace()
    follower, outputs = _Follower(subject, way, feeds, names, observed), {}
    with suppress(Error):
        outputs = follower.results()
    found = min(follower.differences, key=lambda difference: difference.is_slight, default=None)
    is_proof = not (found or observed.failure or subject.is_foreign)
    tensors = observed.tensors
    pairs = {name: (tensors[name], x) for name, x in outputs.items() if name in tensors}
    before_choices = {
        var: subject.precision.widen(tensors[names[var]], want)
        for var, want in sample.before_choices.items()
        if names.get(var) in tensors
    }
    unchecked = frozenset(follower.unchecked)
    return Trace(found, follower.agreeing, pairs if is_proof else {}, unchecked, before_choices)


def excerpt(program: Program, ops: Sequence[Op], var: Var) -> Program:
    """A few of a program's ops, whose operands are still to be given."""
    return replace(program, feeds=(), ops=tuple(ops), fetches=((var.name, var),))


class _Follower(Evaluation):
    def __init__(
        self,
        subject: Subject,
        way: str,
        feeds: Mapping[str, Any],
        names: Mapping[Var, str],
        observed: Probe,
    ) -> None:
        super().__init__(subject.program, feeds)
        self._subject, self._way, self._names, self._observed = subject, way, names, observed
        self._places = {var: n for n, op in enumerate(self.program.ops) for var in op.writes}
        self._needs = dependencies(self.program.ops)
        self._adopted: set[Var] = set()
        self.differences: list[Difference] = []
        self.agreeing = 0
        self.unchecked: set[Var] = set()

    def run_op(self, op: Op) -> None:
        super().run_op(op)
        for var in op.writes:
            if var in self._places and isinstance(self.values.get(var), Ragged):
                self._check(var, self._names.get(var, ""))

    def _check(self, var: Var, name: str) -> None:
        if name in self._observed.unreached:
            self._record(var, Comparison("mismatch", detail=self._observed.failure))
            raise Error("the model got no further")
        if name not in self._observed.tensors:
            return
        want, ops = self.values[var].data, self._leading_to(var)
        got = self._subject.conform(name, self._observed.tensors[name], want)
        got = self._subject.precision.widen(got, want)
        # In another converter's file a name may mean a later value: only what follows can tell.
        doubts = [d for d in self.differences if not d.is_slight and d.ops[-1] in ops]
        if doubts:
            if compare(got, want).verdict == "ok" and want.dtype.kind == "f":
                self.differences = [d for d in self.differences if d not in doubts]
                self._adopt(var, got)
        elif self._hides_draws(ops) and got.dtype == want.dtype:
            self.unchecked.add(var)
            self._adopt(var, got)
        elif self._agrees(var, got, ops):
            self.agreeing += 1
            self._adopt(var, got)
        elif not self._subject.is_foreign:
            raise Error("the first difference is found")

    def _hides_draws(self, ops: Sequence[Op]) -> bool:
        """Whether the ops draw numbers and then work on them, as a loop that samples does."""
        computing = [op for op in ops if not self._source(op)]
        return any(traits_of(op).random for op in walk(computing) if op is not computing[-1])

    def _agrees(self, var: Var, got: Array, ops: Sequence[Op]) -> bool:
        want, written = self.values[var].data, {v for op in walk(ops) for v in op.writes}
        operands = {v: x for v, x in self._values_of(ops).items() if v not in written}
        rounding = Rounding(excerpt(self.program, ops, var), {}, operands)
        is_exact = all(traits_of(op).compares or not op.reads or self._source(op) for op in ops)

        roundings = cache(lambda noise: replace(rounding, noise=noise))

        def spreads(noise: float | None) -> Iterable[Spread]:
            return () if is_exact else roundings(noise).spreads(var.name, want)

        def judge(is_strict: bool) -> Comparison:
            if any(traits_of(op).random for op in ops):
                return compare_draws(got, want)
            name = self._names[var]
            return self._subject.precision.compare_op(name, got, want, spreads, is_strict)

        # The strict tolerance is only for a proof, which an earlier difference has ruled out.
        is_provable = not (self._subject.is_foreign or self.differences)
        strict = judge(is_provable)
        if strict.verdict == "not judged":
            self.unchecked.add(var)
        if strict.verdict != "mismatch":
            return True
        lenient = judge(False) if is_provable else strict
        is_slight = lenient.verdict != "mismatch"
        self._record(var, strict if is_slight else lenient, is_slight)
        return is_slight

    def _adopt(self, var: Var, got: Array) -> None:
        if got.shape != self.values[var].data.shape:
            raise Error("a near tie or a random draw has changed a shape")
        self.values[var] = Ragged(got, self.values[var].lod)
        self._adopted.add(var)

    def _record(self, var: Var, comparison: Comparison, is_slight: bool = False) -> None:
        # A copy has no node of its own, so blame the op that computed its operand.
        while source := self._source(self.program.ops[self._places[var]]):
            if source in self._adopted or source not in self._places:
                break
            var = source
        ops = self._leading_to(var)
        found = Difference(var, ops, self._values_of(ops), comparison, self._way, is_slight)
        self.differences.append(found)

    def _source(self, op: Op) -> Var | None:
        """The operand that the op merely copies, if it does."""
        if not traits_of(op).may_copy or not op.reads:
            return None
        x, y = self.values.get(op.reads[0]), self.values.get(op.writes[0])
        if not (isinstance(x, Ragged) and isinstance(y, Ragged)):
            return None
        return op.reads[0] if np.array_equal(x.data, y.data) else None

    def _leading_to(self, var: Var) -> list[Op]:
        """The ops between the model's own tensors and the variable."""
        computed = ancestors([var], self._needs, self._adopted) - self._adopted
        places = {self._places[v] for v in computed if v in self._places}
        return [self.program.ops[place] for place in sorted(places)]

    def _values_of(self, ops: Sequence[Op]) -> dict[Var, Any]:
        variables = (var for op in ops for var in (*op.all_reads, *op.writes))
        return {var: self.values[var] for var in variables if var in self.values}
