"""A finished graph: whatever its outputs reach."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from paddleops.converter.graph.builder import Graph
from paddleops.converter.graph.value import INPUT, Node, Subgraph, Value


@dataclass(frozen=True)
class Traced:
    """A finished graph, with the names of its inputs, its outputs and its inputs' free sizes."""

    graph: Graph
    inputs: Mapping[str, Value]
    outputs: Mapping[str, Value]
    dim_names: Mapping[Value, str]
    # Names for tensors in between. One with no tensor is still not given to any other.
    labels: Mapping[str, Value | None] = field(default_factory=dict)

    @cached_property
    def nodes(self) -> list[Node]:
        """All that the outputs need, in subgraphs and functions too."""
        nodes = reachable(self.outputs.values())
        for name in self.graph.functions.keys() & {node.op_type for node in nodes}:
            nodes += reachable(self.graph.functions[name].outputs)
        return nodes


def reachable(outputs: Iterable[Value]) -> list[Node]:
    """The nodes that the outputs need, in any scope, in a topological order."""
    found: set[Node] = set()
    pending = [value.node for value in outputs]
    while pending:
        node = pending.pop()
        if node not in found:
            found.add(node)
            pending += [value.node for value in node.inputs if value is not None]
            pending += [value.node for subgraph in subgraphs(node) for value in subgraph.outputs]
    return sorted(found, key=lambda node: node.serial)


def inputs_read_by(x: Value) -> Iterator[Node]:
    """The inputs, of any scope, on whose elements x depends. Taking a size reads no element."""
    seen: set[Node] = set()
    pending = [x.node]
    while pending:
        node = pending.pop()
        if node in seen or node.op_type in ("Shape", "Size"):
            continue
        seen.add(node)
        if node.op_type == INPUT:
            yield node
        pending += [value.node for value in node.operands]
        pending += [value.node for subgraph in subgraphs(node) for value in subgraph.outputs]


def subgraphs(node: Node) -> list[Subgraph]:
    return [value for value in node.attributes.values() if isinstance(value, Subgraph)]
