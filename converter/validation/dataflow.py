"""What a program does with its variables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.ops import traits_of
from paddleops.converter.ops.traits import Role
from paddleops.converter.program import binding
from paddleops.converter.program.ir import (
    Feed,
    Op,
    Program,
    Var,
    ancestors,
    dependencies,
    vars_in,
    walk,
)
from paddleops.converter.reference import Evaluation


@dataclass(frozen=True)
class Use:
    op: Op
    parameter: str

    @property
    def role(self) -> Role | None:
        return traits_of(self.op).roles.get(self.parameter)


class Usage:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._uses: dict[Var, list[Use]] = defaultdict(list)
        self._needs = dependencies(walk(program.ops))
        self._draws = {var for op in walk(program.ops) if traits_of(op).random for var in op.writes}
        for op in walk(program.ops):
            for parameter, argument in _arguments(op).items():
                for var in vars_in(argument):
                    self._uses[var].append(Use(op, parameter))

    def uses(self, feed: Feed) -> Iterator[Use]:
        """Where the feed's numbers go, through any ops that only rearrange them."""
        pending, seen = [feed.var], set()
        while pending:
            for use in self._uses[pending.pop()]:
                yield use
                is_data = use.parameter in ("x", "xs", "array", "input")
                if is_data and traits_of(use.op).rearranges and use.op not in seen:
                    seen.add(use.op)
                    pending += use.op.writes

    def table_rows(self, feed: Feed) -> int | None:
        """The rows of the smallest embedding table that the feed indexes."""
        tables = [var for use in self.uses(feed) if use.role == "ids" for var in use.op.reads]
        weights = [self._program.weights.get(var.name) for var in tables]
        return min((weight.shape[0] for weight in weights if weight and weight.shape), default=None)

    def stored_ids(self, feed: Feed) -> Array | None:
        """If the feed indexes tables that hold only some ids, those that all of them hold."""
        names = [use.op.kwargs.get("rows") for use in self.uses(feed) if use.role == "ids"]
        rows = [self._program.weights[var.name].read() for var in vars_in(names)]
        return reduce(np.intersect1d, rows) if rows else None

    def state_shape(self, feed: Feed) -> tuple[int, int] | None:
        """If the feed holds the first states of RNNs: how many, and their width."""
        rnns = {use.op for use in self.uses(feed) if use.role == "rnn_states"}
        settings = [op.kwargs for op in rnns if "hidden_size" in op.kwargs]
        if len(feed.shape) != 3 or not settings:
            return None
        count = sum(s.get("num_layers", 1) * (1 + s.get("is_bidirec", False)) for s in settings)
        return count, max(s["hidden_size"] for s in settings)

    def is_used_as(self, feed: Feed, role: Role) -> bool:
        return any(use.role == role for use in self.uses(feed))

    def ancestors(self, variables: Iterable[Var]) -> set[Var]:
        """The variables, and all that they are computed from."""
        return ancestors(variables, self._needs)

    def is_random(self, var: Var) -> bool:
        return not self._draws.isdisjoint(self.ancestors([var]))


def _arguments(op: Op) -> dict[str, object]:
    names = binding.parameters_of(Evaluation.registry.definition_of(op).function)
    return {**dict(zip(names, op.args, strict=False)), **op.kwargs}
