"""What a program does with its variables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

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

# Ops whose result holds the numbers of their first tensor, rearranged.
_REARRANGING = frozenset(
    """array_read array_write assign cast concat expand flatten flip gather lod_reset
    lod_tensor_to_array reshape scale sequence_concat sequence_enumerate sequence_erase
    sequence_expand sequence_pad sequence_reshape sequence_reverse sequence_slice sequence_unpad
    slice split split_with_num squeeze stack strided_slice tile transpose unsqueeze""".split()
)


@dataclass(frozen=True)
class Use:
    op: Op
    parameter: str


class Usage:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._uses: dict[Var, list[Use]] = defaultdict(list)
        self._needs = dependencies(walk(program.ops))
        self._producers = {var: op for op in walk(program.ops) for var in op.writes}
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
                if is_data and use.op.type in _REARRANGING and use.op not in seen:
                    seen.add(use.op)
                    pending += use.op.writes

    def table_rows(self, feed: Feed) -> int | None:
        """The rows of the smallest embedding table that the feed indexes."""
        tables = [
            var
            for use in self.uses(feed)
            if "embedding" in use.op.type or "lookup_table" in use.op.type
            for var in use.op.reads
        ]
        weights = [self._program.weights.get(var.name) for var in tables]
        return min((weight.shape[0] for weight in weights if weight and weight.shape), default=None)

    def state_shape(self, feed: Feed) -> tuple[int, int] | None:
        """If the feed holds the first states of RNNs: how many, and their width."""
        rnns = {u.op for u in self.uses(feed) if (u.op.type, u.parameter) == ("rnn", "pre_state")}
        settings = [op.kwargs for op in rnns if "hidden_size" in op.kwargs]
        if len(feed.shape) != 3 or not settings:
            return None
        count = sum(s.get("num_layers", 1) * (1 + s.get("is_bidirec", False)) for s in settings)
        return count, max(s["hidden_size"] for s in settings)

    def is_used_as(self, feed: Feed, op_type: str, parameter: str) -> bool:
        return any((use.op.type, use.parameter) == (op_type, parameter) for use in self.uses(feed))

    def ancestors(self, variables: Iterable[Var]) -> set[Var]:
        """The variables, and all that they are computed from."""
        return ancestors(variables, self._needs)

    def is_computed_by(self, var: Var, op_types: Iterable[str]) -> bool:
        producers = (self._producers.get(ancestor) for ancestor in self.ancestors([var]))
        return not {op.type for op in producers if op}.isdisjoint(op_types)


def _arguments(op: Op) -> dict[str, object]:
    names = binding.parameters_of(Evaluation.registry.definition_of(op).function)
    return {**dict(zip(names, op.args, strict=False)), **op.kwargs}
