"""A tensor in the graph, with all that is known of it before the model runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from paddleops.converter.base.dtypes import Array, DType
from paddleops.converter.base.errors import Error
from paddleops.converter.graph.target import OPSET
from paddleops.converter.program.ir import Origin, Weight, describe_tensor

INPUT = "Input"
CONSTANT = "Constant"
# Stands for what cannot be computed. If an output needs it, conversion stops with its "reason".
REFUSAL = "Refusal"


@dataclass(eq=False)
class Scope:
    """The main graph, or the body of a Loop or If. A node stays where it was emitted."""

    parent: Scope | None = None
    emitted: dict[Any, tuple[Value, ...]] = field(default_factory=dict)
    is_open: bool = True


@dataclass(frozen=True, eq=False)
class Subgraph:
    scope: Scope
    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Node:
    op_type: str
    inputs: tuple[Value | None, ...]
    attributes: Mapping[str, Any]
    scope: Scope
    serial: int  # the order of creation, which is a topological one
    output_count: int = 1
    domain: str = ""
    opset: int = OPSET  # the version of the domain in which its operands and attributes are meant
    name: str = ""  # in the file. A check's is its message, since a runtime's error quotes it.
    pinned: bool = False  # it is neither folded nor matched by a pattern
    origin: Origin | None = None  # the Paddle op that it is part of

    @property
    def operands(self) -> list[Value]:
        """The inputs, without those that are left out."""
        return [x for x in self.inputs if x is not None]

    @property
    def data_dtype(self) -> DType:
        """The dtype that picks its kernel: the first operand's, unless that is a condition."""
        return self.operands[self.op_type == "Where"].dtype

    @property
    def details(self) -> dict[str, Any]:
        """What a copy must keep, beside the type and the attributes."""
        return {key: getattr(self, key) for key in ("domain", "opset", "name", "pinned")}


def _operator(op_type: str, *, reflected: bool = False) -> Callable[[Value, Any], Value]:
    def apply(self: Value, other: Any) -> Value:
        return _emit(op_type, other, self) if reflected else _emit(op_type, self, other)

    return apply


def _emit(op_type: str, *inputs: Any) -> Value:
    from paddleops.converter.graph.emit import emit  # which is built on Value

    return emit(op_type, inputs)[0]


@dataclass(frozen=True, eq=False, repr=False)
class Value:
    """One output of a node. `==` asks whether two are the same output; `op.Equal` compares data."""

    node: Node
    index: int
    dtype: DType
    dims: tuple[Dim, ...] | None  # None where even the rank is unknown
    elements: tuple[Dim, ...] | None = None  # of a small integer tensor, where they are known
    lod: tuple[Value, ...] = ()
    is_sequence: bool = False  # an ONNX sequence of tensors of the dtype; it has no dims

    @property
    def shape(self) -> tuple[Dim, ...]:
        if self.dims is None:
            raise Error("an operand's rank is known only at run time, and that is not supported")
        return self.dims

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def static_shape(self) -> tuple[int, ...] | None:
        sizes = tuple(dim for dim in self.dims or () if isinstance(dim, int))
        return sizes if self.dims is not None and len(sizes) == len(self.dims) else None

    @property
    def weight(self) -> Weight | None:
        """The data of a constant, not yet read."""
        return self.node.attributes["value"] if self.node.op_type == CONSTANT else None

    @property
    def constant(self) -> Array | None:
        return self.weight.read() if self.weight else None

    def with_lod(self, lod: Sequence[Value]) -> Value:
        return replace(self, lod=tuple(lod)) if lod or self.lod else self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self.node is other.node and self.index == other.index

    def __hash__(self) -> int:
        return hash((self.node.serial, self.index))

    def __bool__(self) -> bool:
        raise Error("a value that is known only at run time is used as a condition")

    def __repr__(self) -> str:
        if self.dims is None:
            return f"{self.dtype} of unknown rank"
        sizes = [dim if isinstance(dim, int) else "?" for dim in self.dims]
        return describe_tensor(self.dtype, sizes, len(self.lod))

    def __neg__(self) -> Value:
        return _emit("Neg", self)

    def __invert__(self) -> Value:
        return _emit("Not", self)

    __array_ufunc__ = None  # so that `array * value` comes here, and not to NumPy
    __add__ = _operator("Add")
    __radd__ = _operator("Add", reflected=True)
    __sub__ = _operator("Sub")
    __rsub__ = _operator("Sub", reflected=True)
    __mul__ = _operator("Mul")
    __rmul__ = _operator("Mul", reflected=True)
    __truediv__ = _operator("Div")
    __rtruediv__ = _operator("Div", reflected=True)
    # ONNX's Div truncates, so `//` is only for integers that are never negative, such as sizes.
    __floordiv__ = _operator("Div")
    __rfloordiv__ = _operator("Div", reflected=True)
    __mod__ = _operator("Mod")
    __rmod__ = _operator("Mod", reflected=True)
    __matmul__ = _operator("MatMul")
    __and__ = _operator("And")
    __or__ = _operator("Or")
    __lt__ = _operator("Less")
    __le__ = _operator("LessOrEqual")
    __gt__ = _operator("Greater")
    __ge__ = _operator("GreaterOrEqual")


# A size or an index: a number, or a 0-D int64 tensor. The same arithmetic serves both.
Dim: TypeAlias = int | Value
# A number, or a 0-D tensor of any dtype.
Scalar: TypeAlias = float | Value
