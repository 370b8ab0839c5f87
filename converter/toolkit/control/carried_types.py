"""How a variable crosses the edge of a Loop or If: as the plain values that its type calls for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeAlias

from paddleops.converter.base.dtypes import BOOL, INT64, DType
from paddleops.converter.base.errors import Error, require
from paddleops.converter.graph.emit import Shape, constant
from paddleops.converter.graph.value import Value
from paddleops.converter.program.ir import Unassigned
from paddleops.converter.toolkit.complex import Complex
from paddleops.converter.toolkit.control.tensor_array import TensorArray
from paddleops.converter.toolkit.control.tensor_type import TensorType
from paddleops.converter.toolkit.control.variants import Variant, Variants
from paddleops.converter.toolkit.shapes import full

_MOST_VARIANTS = 4


@dataclass(frozen=True)
class ArrayType:
    element: TensorType | None


@dataclass(frozen=True)
class ComplexType:
    part: TensorType  # true of the real part and of the imaginary one


@dataclass(frozen=True)
class VariantsType:
    options: tuple[TensorType, ...]  # each of another form


Type: TypeAlias = TensorType | VariantsType | ArrayType | ComplexType | Unassigned


class NewValue(Protocol):
    """Gives the next input of a body, or the next output of a node."""

    def __call__(self, dtype: DType, dims: Shape | None, *, is_sequence: bool = False) -> Value: ...


def type_of(variable: Any, name: str) -> Type:
    match variable:
        case Value():
            return TensorType.of(variable).visible()
        case Variants():
            return VariantsType(tuple(TensorType.of(x).visible() for _, x in variable.options))
        case TensorArray():
            return ArrayType(variable.element and variable.element.visible())
        case Complex():
            return ComplexType(TensorType.of(variable.real.with_lod(())).visible())
        case Unassigned():
            return variable
    raise Error(f"{name} is {variable}, which cannot be carried out of a branch or round a loop")


def join_types(first: Type, second: Type, name: str) -> Type:
    """The type that includes both. A number, as the first, is kept apart from another form."""
    if isinstance(first, TensorType) and isinstance(second, TensorType):
        if first.is_number and first.form != second.form:
            return VariantsType((first, second))
        return first.join(second, name)
    if _options(first) and _options(second):
        return _join_variants([*_options(first), *_options(second)], name)
    if isinstance(first, ArrayType) and isinstance(second, ArrayType):
        if first.element and second.element:
            return ArrayType(first.element.join(second.element, name))
        return first if first.element else second
    if isinstance(first, ComplexType) and isinstance(second, ComplexType):
        return ComplexType(first.part.join(second.part, name))
    require(
        Unassigned() in (first, second),
        f"{name} is a real tensor, a complex one or a tensor array, depending on the path",
    )
    return second if isinstance(first, Unassigned) else first


def _options(kind: Type) -> tuple[TensorType, ...]:
    if isinstance(kind, VariantsType):
        return kind.options
    return (kind,) if isinstance(kind, TensorType) else ()


def _join_variants(options: list[TensorType], name: str) -> VariantsType:
    by_form: dict[object, TensorType] = {}
    for option in options:
        by_form[option.form] = by_form.get(option.form, option).join(option, name)
    require(len(by_form) <= _MOST_VARIANTS, f"{name} keeps changing its rank or its dtype")
    return VariantsType(tuple(sorted(by_form.values(), key=lambda option: not option.is_number)))


def pack(variable: Any, kind: Type) -> list[Value]:
    if isinstance(kind, VariantsType):
        return _pack_variants(variable, kind)
    if isinstance(kind, TensorType):
        x = _stand_in(kind) if isinstance(variable, Unassigned) else variable
        return [x, *(x.lod[level] for level, known in enumerate(kind.lod) if known is None)]
    if isinstance(kind, ArrayType) and kind.element:
        array = TensorArray() if isinstance(variable, Unassigned) else variable
        return list(array.sequences_for(kind.element))
    if isinstance(kind, ComplexType):
        if isinstance(variable, Unassigned):
            return [_stand_in(kind.part)] * 2
        return [variable.real, variable.imag]
    return []


def _pack_variants(variable: Any, kind: VariantsType) -> list[Value]:
    if isinstance(variable, Value):
        variable = Variants((Variant(constant(True), variable),))
    options = () if isinstance(variable, Unassigned) else variable.options
    by_form = {TensorType.of(option.tensor).form: option for option in options}
    values: list[Value] = []
    for option in kind.options:
        is_held, tensor = by_form.get(option.form, (constant(False), Unassigned()))
        values += [is_held, *pack(tensor, option)]
    return values


def unpack(kind: Type, new: NewValue) -> Any:
    """The reverse of `pack`."""
    if isinstance(kind, VariantsType):
        return Variants(tuple(Variant(new(BOOL, []), unpack(x, new)) for x in kind.options))
    if isinstance(kind, TensorType):
        x = new(kind.dtype, kind.dims, is_sequence=kind.is_sequence)
        return x.with_lod([new(INT64, [None]) if known is None else known for known in kind.lod])
    if isinstance(kind, Unassigned):
        return kind
    if isinstance(kind, ComplexType):
        real = unpack(kind.part, new)
        return Complex(real, new(real.dtype, real.dims))
    if kind.element is None:
        return TensorArray()
    dtypes = [kind.element.dtype, *[INT64] * kind.element.levels]
    sequences = tuple(new(dtype, None, is_sequence=True) for dtype in dtypes)
    return TensorArray(kind.element, sequences, known=None)


def _stand_in(kind: TensorType) -> Value:
    """ONNX wants a value on every path: zeros, and as few as the type allows."""
    dims = [0] if kind.dims is None else [0 if dim is None else dim for dim in kind.dims]
    x = full(dims, 0, kind.dtype)
    return replace(x, lod=tuple(_one_sequence(x, len(kind.lod))))


def _one_sequence(x: Value, levels: int) -> Iterator[Value]:
    for level in range(levels):
        yield constant([0, x.shape[0] if level == levels - 1 else 1])
