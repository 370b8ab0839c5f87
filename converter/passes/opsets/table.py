"""The ops that are decomposed below some opset."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.rule import Step
from paddleops.converter.graph.value import Node, Value

Decomposition = Callable[..., Value | Sequence[Value]]
Function = TypeVar("Function", bound=Decomposition)


class _Entry(NamedTuple):
    since: int
    applies: Callable[[Any], object]
    decomposition: Decomposition


_TABLE: dict[str, list[_Entry]] = defaultdict(list)


def below(
    since: int, op_type: str, when: Callable[[Any], object] = lambda node: True
) -> Callable[[Function], Function]:
    """Register a function of the op's inputs, with its attributes as keywords.

    It emits nodes of opset 18, which are decomposed in their turn.
    """

    def register(decomposition: Function) -> Function:
        _TABLE[op_type].append(_Entry(since, when, decomposition))
        return decomposition

    return register


def decomposition_of(node: Node, opset: int) -> Decomposition | None:
    entries = () if node.domain else _TABLE.get(node.op_type, ())
    return next((e.decomposition for e in entries if opset < e.since and e.applies(node)), None)


def decompose(step: Step) -> Sequence[Value] | None:
    decomposition = decomposition_of(step.node, current().opset)
    if decomposition is None:
        return None
    results = decomposition(*step.node.inputs, **step.node.attributes)
    return [results] if isinstance(results, Value) else results
