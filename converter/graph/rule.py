"""A rule replaces the node at which its pattern ends. Rewrites and workarounds are both rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias

from paddleops.converter.graph.inference import Inferred
from paddleops.converter.graph.pattern import Bindings, Pattern
from paddleops.converter.graph.value import Node, Value

Results: TypeAlias = Sequence[Value | None]
Replacement: TypeAlias = Callable[..., Value | Results | None]


@dataclass(frozen=True)
class Step:
    """A node that may be replaced. All that leads to it is final."""

    node: Node
    # The type of each result, with None for an unknown size. None for a result that nothing reads.
    results: Sequence[Inferred | None]
    # In a pass: how many times the old graph read the tensor that an earlier Value stands for.
    readers: Mapping[Value, int]
    original: Node | None = None  # in a pass: the old graph's node, of which `node` is the copy


@dataclass(frozen=True)
class Rule:
    name: str
    pattern: Pattern
    replacement: Replacement
    when: Callable[..., object] | None = None

    def match(self, node: Node) -> Bindings | None:
        if (found := self.pattern.match(node)) is None:
            return None
        found = {**found, "node": node}
        return found if self.when is None or _call(self.when, found) else None


def rewrites(
    pattern: Pattern, when: Callable[..., object] | None = None
) -> Callable[[Replacement], Rule]:
    """Make a rule of a function that emits the node's results, or gives None to keep the node.

    The function and `when` take any of the pattern's names, and `node`. The function may also
    take `step`. A pass copies the graph only if some pattern, and its `when`, hold.
    """
    return lambda function: Rule(function.__name__.lstrip("_"), pattern, function, when)


class Rules:
    """Rules in order: a node goes to the first that takes it."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = tuple(rules)
        self._by_op_type: dict[str, list[Rule]] = {}
        for rule in self._rules:
            for op_type in rule.pattern.op_types:
                self._by_op_type.setdefault(op_type, []).append(rule)

    @classmethod
    def of(cls, *modules: ModuleType) -> "Rules":
        """The rules of each module, from its top to its bottom."""
        return cls(x for module in modules for x in vars(module).values() if isinstance(x, Rule))

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules)

    def may_apply(self, node: Node) -> bool:
        return any(rule.match(node) for rule in self._by_op_type.get(node.op_type, ()))

    def apply(self, step: Step) -> Results | None:
        for rule in self._by_op_type.get(step.node.op_type, ()):
            if found := rule.match(step.node):
                results = _call(rule.replacement, {**found, "step": step})
                if results is not None:
                    return [results] if isinstance(results, Value) else results
        return None


def _call(function: Callable[..., Any], available: Bindings) -> Any:
    code = function.__code__
    return function(*[available[name] for name in code.co_varnames[: code.co_argcount]])
