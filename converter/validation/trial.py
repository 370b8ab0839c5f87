"""One run of a model on one set of inputs, and the verdict on each output."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from paddleops.converter.dtypes import Array
from paddleops.converter.errors import Error
from paddleops.converter.reference.random import RANDOM_OPS
from paddleops.converter.validation.comparison import Comparison, compare
from paddleops.converter.validation.rounding import Rounding
from paddleops.converter.validation.sample import Sample
from paddleops.converter.validation.subject import Subject
from paddleops.converter.validation.tracing import Trace, trace
from paddleops.converter.validation.usage import Usage


@dataclass
class Trial:
    subject: Subject
    usage: Usage
    way: str
    sample: Sample
    rounding: Rounding
    recorded: Mapping[str, Array]  # Paddle's own outputs, which outrank the reference's
    weak: Collection[str]  # the outputs whose agreement proves little

    @cached_property
    def trace(self) -> Trace:
        return trace(self.subject, self.way, self.sample.feeds)

    def comparisons(self, settled: Collection[str]) -> dict[str, Comparison]:
        """Of all but the settled outputs: doubts are costly, and one mismatch is enough."""
        names = [name for name in self.sample.expected if name not in settled]
        try:
            results = self.subject.results(self.way, self.sample.feeds)
        except Error as error:
            return dict.fromkeys(names, Comparison("mismatch", detail=str(error)))
        return {name: self._judged(name, results) for name in names}

    def _judged(self, name: str, results: Mapping[str, Array]) -> Comparison:
        got, fetches = results.get(name), dict(self.subject.program.fetches)
        if got is None:
            if self.subject.is_foreign and name not in fetches:
                return Comparison("not judged", detail="the model gives no offsets")
            return Comparison("mismatch", detail="the model has no such output")
        var = fetches[name if name in fetches else name.rpartition(".lod")[0]]
        reference = self.sample.expected[name]
        want = self.recorded.get(name, reference)
        got = self.subject.conformed(name, got, want)
        plain = compare(got, want)
        is_random = self.usage.is_computed_by(var, RANDOM_OPS) and got.dtype == want.dtype
        if plain.verdict == "ok" and not is_random and name not in self.weak:
            return plain

        found = self.trace.difference
        is_certain = found and not found.is_slight and not self.subject.is_foreign
        is_overruled = name in self.recorded and not is_random
        if found and is_certain and not is_overruled and found.var in self.usage.ancestors([var]):
            hidden = replace(found.comparison, detail="an op that leads to it differs")
            return plain if plain.verdict == "mismatch" and not is_random else hidden
        if is_random:
            return Comparison("not judged", detail=self._with_agreement("it is random"))
        if plain.verdict == "ok":
            return plain
        if self.trace.outputs and name not in self.recorded:
            followed = compare(got, self.trace.outputs[name])
            if followed.verdict == "ok":
                detail = self._with_agreement(f"rounding piles up or tips a tie ({plain.detail})")
                return replace(followed, detail=detail)
        return compare(got, want, self.rounding.spreads(name, reference))

    def _with_agreement(self, detail: str) -> str:
        if self.trace.outputs and self.trace.agreeing:
            return f"{detail}, but op by op all {self.trace.agreeing} tensors agree"
        return detail
