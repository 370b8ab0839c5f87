"""A finished graph, copied node by node past a visitor that may replace any of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import TypeAlias

from paddleops.converter.base.errors import located
from paddleops.converter.graph.builder import SMALL, Graph
from paddleops.converter.graph.inference import Inferred
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.traced import Traced, reachable, subgraphs
from paddleops.converter.graph.value import CONSTANT, INPUT, Dim, Node, Scope, Subgraph, Value

# Emits other results for the node, of the same shapes, or gives None to keep it.
Visitor: TypeAlias = Callable[[Step], Results | None]


def replay(traced: Traced, visitor: Visitor) -> Traced:
    """A new graph. The visitor sees each node that the outputs need, in any subgraph or function.

    It does not see inputs, constants, or the nodes that it emits itself.
    """
    old = traced.graph
    whole = Subgraph(old.main, tuple(traced.inputs.values()), tuple(traced.outputs.values()))
    with Graph(old.target, budget=old.budget).building() as graph:
        copier = _Replay(graph, whole, visitor)
        new = copier.block(whole)
    for name in old.functions.keys() & {node.op_type for node in traced.nodes}:
        body = old.functions[name]
        with Graph(old.target).building() as inner:
            graph.functions[name] = _Replay(inner, body, visitor).block(body)
    return Traced(
        graph,
        dict(zip(traced.inputs, new.inputs, strict=True)),
        dict(zip(traced.outputs, new.outputs, strict=True)),
        {copier.sizes[dim]: name for dim, name in traced.dim_names.items() if dim in copier.sizes},
        {name: copier.successor(value) for name, value in traced.labels.items()},
    )


class _Replay:
    def __init__(self, graph: Graph, whole: Subgraph, visitor: Visitor) -> None:
        self._graph = graph
        self._visitor = visitor
        self._nodes: dict[Scope, list[Node]] = defaultdict(list)
        reads = list(whole.outputs)
        for node in reachable(whole.outputs):
            self._nodes[node.scope].append(node)
            reads += [value for value in node.inputs if value is not None]
            reads += [value for subgraph in subgraphs(node) for value in subgraph.outputs]
        self._old_readers = Counter(reads)
        # A node does not know its results: the fullest account of each is among its readers.
        self._old_values = {(v.node, v.index): v for v in sorted(reads, key=_known_sizes)}
        self._readers: Counter[Value] = Counter()
        self._values: dict[Value, Value] = {}
        self.sizes: dict[Value, Value] = {}

    def block(self, old: Subgraph) -> Subgraph:
        for x in old.inputs:
            self._bind(x, self._graph.input(x.dtype, None, is_sequence=x.is_sequence))
        for node in self._nodes[old.scope]:
            if node.op_type != INPUT:
                self._visit(node)
        return Subgraph(self._graph.scope, self._all(old.inputs), self._all(old.outputs))

    def successor(self, old: Value | None) -> Value | None:
        return None if old is None else self._values.get(old)

    def _visit(self, node: Node) -> None:
        olds = [self._old_values.get((node, index)) for index in range(node.output_count)]
        news = [self._constant(node)] if node.op_type == CONSTANT else self._results(node, olds)
        for old, new in zip(olds, news, strict=False):
            if old is not None:
                assert new is not None, f"a result of {node.op_type} is needed and not given"
                self._bind(old, new)

    def _constant(self, node: Node) -> Value:
        weight = node.attributes["value"]
        if weight.size <= SMALL and not node.name:
            return self._graph.constant(weight.read())
        return self._graph.weight(weight, node.name)

    def _results(self, node: Node, olds: Sequence[Value | None]) -> Sequence[Value | None]:
        attributes = {
            key: self._nested(value) if isinstance(value, Subgraph) else value
            for key, value in node.attributes.items()
        }
        self._graph.origin = node.origin
        inputs = [None if x is None else self._read(x) for x in node.inputs]
        copy = self._graph.copy(node, inputs, attributes)
        types = [
            None if x is None else Inferred(x.dtype, self._dims(x), x.is_sequence) for x in olds
        ]
        with located(node.origin) if node.origin else nullcontext():
            others = self._visitor(Step(copy, types, self._readers, node))
        if others is not None:
            return others
        return [
            None if x is None else Value(copy, x.index, x.dtype, None, is_sequence=x.is_sequence)
            for x in olds
        ]

    def _nested(self, subgraph: Subgraph) -> Subgraph:
        with self._graph.nested_scope():
            return self.block(subgraph)

    def _bind(self, old: Value, new: Value) -> None:
        self._values[old] = self._sized(new, old)
        self._readers[new] += self._old_readers[old]

    def _all(self, olds: Iterable[Value]) -> tuple[Value, ...]:
        return tuple(map(self._read, olds))

    def _read(self, old: Value) -> Value:
        return self._sized(self._values[old], old)

    def _sized(self, new: Value, old: Value) -> Value:
        """The new tensor with the old one's sizes. Those that were the same stay the same."""
        if new.weight or (dims := self._dims(old)) is None or new.dims == tuple(dims):
            return new
        if new.dims is not None:
            pairs = zip(new.dims, dims, strict=True)
            dims = [own if isinstance(own, int) else dim for own, dim in pairs]
        sized = self._graph.value(new.node, new.index, new.dtype, dims)
        for before, after in zip(old.shape, sized.shape, strict=True):
            if isinstance(before, Value) and isinstance(after, Value):
                self.sizes[before] = after
        return sized

    def _dims(self, old: Value) -> list[Dim | None] | None:
        return None if old.dims is None else list(map(self._dim, old.dims))

    def _dim(self, old: Dim) -> Dim | None:
        if isinstance(old, int):
            return old
        for known in (self.sizes, self._values):
            if (dim := known.get(old)) is not None and dim.node.scope.is_open:
                return dim
        return None


def _known_sizes(x: Value) -> int:
    return -1 if x.dims is None else sum(isinstance(dim, int) for dim in x.dims)
