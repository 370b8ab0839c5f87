"""One run of a model on one set of inputs, and the verdict on each output."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error
from paddleops.converter.program.ir import Var
from paddleops.converter.validation.dataflow import Usage
from paddleops.converter.validation.inputs.sample import Sample
from paddleops.converter.validation.model_under_test import Subject
from paddleops.converter.validation.verdict.comparison import Comparison, compare
from paddleops.converter.validation.verdict.noise import Rounding
from paddleops.converter.validation.verdict.op_by_op import Trace, trace


@dataclass
class Trial:
    subject: Subject
    usage: Usage
    sample: Sample
    recorded: Mapping[str, Array]  # Paddle's own outputs, which outrank the reference's
    followed: Collection[str]  # outputs to check op by op, since their agreement proves little

    def __post_init__(self) -> None:
        self.rounding = Rounding(self.subject.program, self.sample.feeds)
        self._precision = self.subject.precision
        self._coarse_rounding = replace(self.rounding, noise=self._precision.noise)
        self._traces: dict[str, Trace] = {}

    @property
    def expected(self) -> dict[str, Array]:
        both = {**self.sample.expected, **self.recorded}
        return {name: x for name, x in both.items() if not self.is_incidental(name)}

    def is_incidental(self, name: str) -> bool:
        """Offsets that Paddle alone gives, on dense inputs, as when an NMS also gives counts."""
        program = self.subject.program
        if name in self.sample.expected or name in dict(program.fetches):
            return False
        ragged = {feed.var for feed in program.feeds if feed.lod_level}
        return ragged.isdisjoint(self._ancestors(name))

    def trace(self, way: str) -> Trace:
        way = self.subject.way_to_follow(way)
        if way not in self._traces:
            self._traces[way] = trace(self.subject, way, self.sample)
        return self._traces[way]

    def comparisons(self, way: str, settled: Collection[str]) -> dict[str, Comparison]:
        """Of all but the settled outputs: a difference is costly to judge, and one is enough."""
        names = [n for n in self.expected if n not in settled and self.subject.should_give(n)]
        try:
            results = self.subject.results(way, self.sample.feeds)
        except Error as error:
            return dict.fromkeys(names, Comparison("mismatch", detail=str(error)))
        return {name: self._judge(way, name, results) for name in names}

    def is_random(self, name: str) -> bool:
        return self.usage.is_random(self._var(name))

    def _judge(self, way: str, name: str, results: Mapping[str, Array]) -> Comparison:
        if name not in results:
            return Comparison("mismatch", detail="the model has no such output")
        want = self.expected[name]
        got = self.subject.conform(name, results[name], want)
        direct = self._precision.compare(got, want)
        if overflow := self._precision.overflow(name, results):
            return replace(direct, verdict="mismatch", detail=overflow)
        if got.dtype != want.dtype:
            return direct

        is_random, agrees = self.is_random(name), direct.verdict == "ok"
        if agrees and not is_random and name not in self.followed:
            return direct
        if fault := self._fault_before(way, name):
            both = replace(direct, detail=f"{direct.detail}; {fault.detail}")
            return fault if agrees or is_random else both
        if agrees:
            return direct
        if is_random:
            reason = "it is random, and the model's draws could not be followed"
            proof = self._proof(way, name, None, "it is random")
            return proof or Comparison("not judged", detail=reason)
        return self._excuse(way, name, got, direct)

    def _fault_before(self, way: str, name: str) -> Comparison | None:
        """What is wrong on the way to the output, whether or not the output shows it."""
        if self.subject.is_foreign or not self._trusts_reference(name):
            return None
        trace, ancestors = self.trace(way), self._ancestors(name)
        found = trace.difference
        if found and not found.is_slight and found.var in ancestors:
            return replace(found.comparison, detail="an op that leads to it differs")
        for var, got in trace.before_choices.items():
            drift = self._precision.compare_before_choice(got, self.sample.before_choices[var])
            if drift.verdict == "mismatch" and var in ancestors:
                return replace(drift, detail=f"{var.name}, which decides it: {drift.detail}")
        return None

    def _excuse(self, way: str, name: str, got: Array, direct: Comparison) -> Comparison:
        """Judge an output that differs, though no op was seen to. Rounding may be the cause."""
        is_chosen = not self.sample.choices.isdisjoint(self._ancestors(name))
        if not (is_chosen or self._precision.excuses_drift) or name not in self.sample.expected:
            return direct
        # An emulation rounds differently from the file, and so may break near ties differently.
        is_followed = self._precision.emulation is None and self._precision.is_repeatable
        own = got if is_followed else None
        reason = f"rounding piles up or tips a tie ({direct.detail})"
        if proof := self._proof(way, name, own, reason):
            return proof
        spreads = self._coarse_rounding.spreads(name, self.sample.expected[name])
        return compare(got, self.expected[name], spreads)

    def _proof(self, way: str, name: str, got: Array | None, reason: str) -> Comparison | None:
        """A pass, if every op before the output is right. `got` must then follow from them too."""
        if not self._trusts_reference(name):
            return None
        trace = self.trace(way)
        if name not in trace.outputs or not trace.unchecked.isdisjoint(self._ancestors(name)):
            return None
        followed, want = trace.outputs[name]
        result = self._precision.compare(followed if got is None else got, want)
        detail = f"{reason}, but op by op all {trace.agreeing} tensors agree"
        return replace(result, detail=detail) if result.verdict == "ok" else None

    def _trusts_reference(self, name: str) -> bool:
        """Op by op, only the reference can judge. It must not have contradicted Paddle."""
        if name not in self.recorded:
            return True
        reference, recorded = self.sample.expected.get(name), self.recorded[name]
        if reference is None:
            return False
        if self.is_random(name):
            return (reference.dtype, reference.ndim) == (recorded.dtype, recorded.ndim)
        return compare(reference, recorded).verdict == "ok"

    def _ancestors(self, name: str) -> set[Var]:
        return self.usage.ancestors([self._var(name)])

    def _var(self, name: str) -> Var:
        fetches = dict(self.subject.program.fetches)
        return fetches[name if name in fetches else name.rpartition(".lod")[0]]
