"""A set of inputs, and the reference's results for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from paddleops.converter.base.dtypes import Array, is_float
from paddleops.converter.ops import traits_of
from paddleops.converter.program.ir import Op, Program, Var
from paddleops.converter.reference import Evaluation
from paddleops.converter.reference.ragged import Ragged


@dataclass(frozen=True)
class Sample:
    feeds: Mapping[str, Any]
    expected: dict[str, Array]
    detects_nothing: bool = False  # the program has run an NMS, and none has kept a box
    # The results of discontinuous ops, such as an argmax, a floor or an NMS.
    choices: frozenset[Var] = frozenset()
    # The floats that those ops read, where no earlier choice or random draw has a part in them.
    before_choices: Mapping[Var, Array] = field(default_factory=dict)


class Sampling(Evaluation):
    """An evaluation that knows how far it got, and where it made choices."""

    def __init__(self, program: Program, feeds: Mapping[str, Any]) -> None:
        super().__init__(program, feeds)
        self._feeds = feeds
        self._detections: list[int] = []
        self._exact: set[Var] = set()  # computed from sizes and attributes alone
        self._choices: set[Var] = set()
        self._unstable: set[Var] = set()  # computed from a choice or a random draw
        self._before_choices: dict[Var, Array] = {}
        self.progress = 0
        self.latest: Op | None = None

    def sample(self) -> Sample:
        expected = self.results()
        detects_nothing = max(self._detections, default=None) == 0
        choices = frozenset(self._choices)
        return Sample(self._feeds, expected, detects_nothing, choices, self._before_choices)

    def run_op(self, op: Op) -> None:
        self.latest = op
        super().run_op(op)
        self.progress += 1
        if traits_of(op).gives_detections and op.results[0]:
            self._detections.append(self.values[op.results[0][0]].data.size)
        self._track_choices(op)

    def _track_choices(self, op: Op) -> None:
        reads, traits = op.all_reads, traits_of(op)
        if traits.random or not self._unstable.isdisjoint(reads):
            self._unstable.update(op.writes)
        if traits.reads_only_shape or (not traits.random and self._exact.issuperset(reads)):
            self._exact.update(op.writes)
            return
        operands = {var: x for var, x in self._floats(op.reads).items() if var not in self._exact}
        if operands and not op.blocks and self._chooses(op):
            self._choices.update(op.writes)
            self._unstable.update(op.writes)
            self._before_choices |= {v: x for v, x in operands.items() if v not in self._unstable}

    def _chooses(self, op: Op) -> bool:
        if traits_of(op).discontinuous or traits_of(op).quantizes:
            return True
        results = (self.values.get(var) for var in op.writes)
        return any(isinstance(x, Ragged) and x.data.dtype.kind in "biu" for x in results)

    def _floats(self, variables: list[Var]) -> dict[Var, Array]:
        values = {var: self.values.get(var) for var in variables}
        return {
            var: x.data
            for var, x in values.items()
            if isinstance(x, Ragged) and is_float(x.data.dtype)
        }
