"""The graph that is being built. `current()` gives it, so that no lowering has to pass it on."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import INT64, Array, DType
from paddleops.converter.base.limits import NODES_PER_OP, Budget, require_at_most
from paddleops.converter.graph.target import Target
from paddleops.converter.graph.value import CONSTANT, INPUT, Dim, Node, Scope, Subgraph, Value
from paddleops.converter.program.ir import Origin, Weight

FIRST_WITH_ALLOWZERO = 14
# Constants of up to this many elements are held in memory, shared, and shown to shape inference.
SMALL = 64

_CURRENT: ContextVar["Graph"] = ContextVar("graph")


@dataclass(eq=False)
class Graph:
    target: Target
    functions: dict[str, Subgraph] = field(default_factory=dict)
    origin: Origin | None = None  # of the nodes that are now being added
    budget: Budget = field(default_factory=Budget)

    def __post_init__(self) -> None:
        self.main = self.scope = Scope()
        # Where offsets are known to end, once a check has made sure of it.
        self.last_offsets: dict[Value, Dim] = {}
        self.grown_bytes = 0  # of the folded constants that are larger than their operands
        self._held_bytes = 0
        self._serials = itertools.count()
        self._node_counts: Counter[Origin] = Counter()
        self._small_constants: dict[Any, Value] = {}

    @property
    def opset(self) -> int:
        return self.target.opset

    @contextmanager
    def building(self) -> Iterator["Graph"]:
        token = _CURRENT.set(self)
        try:
            yield self
        finally:
            _CURRENT.reset(token)

    @contextmanager
    def nested_scope(self) -> Iterator[Scope]:
        outer = self.scope
        inner = self.scope = Scope(outer)
        try:
            yield inner
        finally:
            inner.is_open = False
            self.scope = outer

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        """Add nodes to another scope: an outer one, or a finished body within the present one."""
        before, was_open = self.scope, scope.is_open
        self.scope, scope.is_open = scope, True
        try:
            yield
        finally:
            self.scope, scope.is_open = before, was_open

    def share(self, key: Any, make: Callable[[], tuple[Value, ...]]) -> tuple[Value, ...]:
        """The results of an equal node, in this scope or one around it, or else new ones."""
        scope: Scope | None = self.scope
        while scope and key not in scope.emitted:
            scope = scope.parent
        if scope is None:
            scope = self.scope
            scope.emitted[key] = make()
        return scope.emitted[key]

    def node(
        self,
        op_type: str,
        inputs: Sequence[Value | None],
        attributes: Mapping[str, Any],
        **more: Any,
    ) -> Node:
        is_visible = all(value is None or value.node.scope.is_open for value in inputs)
        assert is_visible, f"{op_type} reads a value from inside a finished Loop or If"
        scope = self.main if op_type == CONSTANT else self.scope
        serial = next(self._serials)
        self.budget.check_nodes(serial)
        if self.origin:
            self._node_counts[self.origin] += 1
            require_at_most(self._node_counts[self.origin], NODES_PER_OP, "ONNX nodes")
        return Node(op_type, tuple(inputs), attributes, scope, serial, origin=self.origin, **more)

    def copy(
        self, node: Node, inputs: Sequence[Value | None], attributes: Mapping[str, Any]
    ) -> Node:
        """The same operator on other operands, with no inference, folding or workaround."""
        count = node.output_count
        return self.node(node.op_type, inputs, attributes, output_count=count, **node.details)

    def value(
        self,
        node: Node,
        index: int,
        dtype: DType,
        dims: Sequence[Dim | None] | None,
        *,
        is_sequence: bool = False,
    ) -> Value:
        """A node's output. Each size that is None becomes a Dim that measures the output."""
        bare = Value(node, index, dtype, None, is_sequence=is_sequence)
        if dims is None or is_sequence:
            return bare
        if any(dim is None for dim in dims):
            shape = Value(self.node("Shape", [bare], {}), 0, INT64, (len(dims),))
            dims = [self._element(shape, axis) if d is None else d for axis, d in enumerate(dims)]
        return Value(node, index, dtype, tuple(dim for dim in dims if dim is not None))

    def input(
        self, dtype: DType, dims: Sequence[Dim | None] | None, *, is_sequence: bool = False
    ) -> Value:
        return self.value(self.node(INPUT, [], {}), 0, dtype, dims, is_sequence=is_sequence)

    def weight(self, weight: Weight, name: str = "") -> Value:
        if weight.size <= SMALL:
            weight = Weight(weight.dtype, weight.shape, cache(weight.read))
        node = self.node(CONSTANT, [], {"value": weight}, name=name)
        return Value(node, 0, weight.dtype, weight.shape)

    def constant(self, array: Array) -> Value:
        if array.size > SMALL:
            self._held_bytes += array.nbytes
            self.budget.check_constants(self._held_bytes)
            return self.weight(Weight.of(array))
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self._small_constants:
            self._small_constants[key] = self.weight(Weight.of(array))
        return self._small_constants[key]

    def _element(self, vector: Value, position: int) -> Value:
        index = self.constant(np.array(position, INT64))
        return Value(self.node("Gather", [vector, index], {}), 0, INT64, ())


def current() -> Graph:
    return _CURRENT.get()
