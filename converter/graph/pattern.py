"""Patterns of nodes, each written as the expression that it matches.

    pat.Sqrt(var.x * var.x + 1)
    pat.Transpose(var.inner(pat.Reshape(var.x, ANY)), perm=var.order)

`var.x` matches any tensor or attribute and names it; a name that is used twice must be the same
tensor. `var.x(pattern)` names what the pattern matches. A number matches a constant of that one
element, and a last `...` any further operands. Attributes that are not mentioned may be anything.
Add and Mul match in either order. A pinned node, or one of another domain, never matches.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from paddleops.converter.graph.value import Node, Value

Bindings: TypeAlias = Mapping[str, Any]

_COMMUTATIVE = ("Add", "Mul")


@dataclass(frozen=True, eq=False)
class Pattern:
    op_types: Collection[str] = ()  # with none, it matches anything
    operands: Sequence[Any] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""
    tests: tuple[Callable[[Any], object], ...] = ()

    def __call__(self, inner: Pattern) -> Pattern:
        return replace(inner, name=self.name)

    def where(self, test: Callable[[Any], object]) -> Pattern:
        """Only the tensors that pass the test."""
        return replace(self, tests=(*self.tests, test))

    def match(self, node: Node) -> Bindings | None:
        """What each name stands for, if the node is such an expression."""
        return next(_match_node(self, node, {}), None)

    def __add__(self, other: Any) -> Pattern:
        return pat.Add(self, other)

    def __sub__(self, other: Any) -> Pattern:
        return pat.Sub(self, other)

    def __mul__(self, other: Any) -> Pattern:
        return pat.Mul(self, other)

    def __truediv__(self, other: Any) -> Pattern:
        return pat.Div(self, other)

    def __matmul__(self, other: Any) -> Pattern:
        return pat.MatMul(self, other)


def one_of(op_types: Collection[str], *operands: Any, **attributes: Any) -> Pattern:
    """A node of any of these types."""
    return Pattern(op_types, operands, attributes)


def near(number: float) -> Pattern:
    """A constant that is the number but for float32's rounding, and adds no axis to a vector."""
    return ANY.where(lambda x: math.isclose(number_in(x) or 0, number, rel_tol=2e-7) and x.rank < 2)


class _Nodes:
    def __getattr__(self, op_type: str) -> Callable[..., Pattern]:
        return lambda *operands, **attributes: Pattern((op_type,), operands, attributes)


class _Variables:
    def __getattr__(self, name: str) -> Pattern:
        return Pattern(name=name)


pat, var, ANY = _Nodes(), _Variables(), Pattern()


def _match_node(pattern: Pattern, node: Node, found: Bindings) -> Iterator[Bindings]:
    if node.op_type not in pattern.op_types or node.domain or node.pinned:
        return
    operands, inputs = pattern.operands, node.inputs
    if operands and operands[-1] is ...:
        operands, inputs = operands[:-1], inputs[: len(operands) - 1]
    if len(operands) != len(inputs) or not pattern.attributes.keys() <= node.attributes.keys():
        return
    attributes = [(wanted, node.attributes[key]) for key, wanted in pattern.attributes.items()]
    yield from _match_all([*attributes, *zip(operands, inputs, strict=True)], found)
    if node.op_type in _COMMUTATIVE and len(operands) == 2:
        yield from _match_all([*attributes, *zip(operands, inputs[::-1], strict=True)], found)


def _match_all(pairs: Sequence[tuple[Any, Any]], found: Bindings) -> Iterator[Bindings]:
    if not pairs:
        yield found
        return
    for extended in _match(*pairs[0], found):
        yield from _match_all(pairs[1:], extended)


def _match(wanted: Any, given: Any, found: Bindings) -> Iterator[Bindings]:
    if not isinstance(wanted, Pattern):
        if is_number(given, wanted) if isinstance(given, Value) else given == wanted:
            yield found
        return
    if given is None or not all(test(given) for test in wanted.tests):
        return
    if wanted.name:
        if found.get(wanted.name, given) != given:
            return
        found = {**found, wanted.name: given}
    if not wanted.op_types:
        yield found
    elif given.index == 0:
        yield from _match_node(wanted, given.node, found)


def number_in(x: Value) -> float | None:
    """The one element of a constant."""
    return x.weight.read().item() if x.weight and x.weight.size == 1 else None


def is_number(x: Value, number: float) -> bool:
    return number_in(x) == number


def source_of(x: Value, through: Collection[str]) -> Value:
    """The tensor from which a run of these ops, pinned or not, leads to x."""
    while x.node.op_type in through:
        first, *others = x.node.operands
        x = others[0] if first.weight and x.node.op_type in _COMMUTATIVE else first
    return x
