"""What ONNX can tell of a node's results from its inputs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import onnx
from onnx import helper, numpy_helper

from paddleops.converter.base.dtypes import DType
from paddleops.converter.base.errors import Error
from paddleops.converter.graph.builder import SMALL
from paddleops.converter.graph.value import Dim, Value

_tensor_type = lru_cache(1024)(helper.make_tensor_type_proto)


class Inferred(NamedTuple):
    dtype: DType
    dims: list[Dim | None] | None
    is_sequence: bool = False


@cache
def schema_of(op_type: str, opset: int, domain: str = "") -> onnx.defs.OpSchema:
    return onnx.defs.get_schema(op_type, opset, domain)


@cache
def input_types(schema: onnx.defs.OpSchema, count: int) -> list[str]:
    """The type variable of each of so many operands."""
    return [formal_at(schema.inputs, position).type_str for position in range(count)]


def formal_at(formals: Sequence[Any], position: int) -> Any:
    """An operand's or a result's formal parameter. The last may stand for any number."""
    return formals[min(position, len(formals) - 1)]


def type_proto(value: Value, name_of: Callable[[Value], str | None]) -> onnx.TypeProto:
    dims = value.dims
    shape = None if dims is None else tuple(d if isinstance(d, int) else name_of(d) for d in dims)
    tensor = _tensor_type(helper.np_dtype_to_tensor_dtype(value.dtype), shape)
    return helper.make_sequence_type_proto(tensor) if value.is_sequence else tensor


def attribute_protos(
    schema: onnx.defs.OpSchema, attributes: Mapping[str, Any]
) -> list[onnx.AttributeProto]:
    """Attributes of the types that the schema wants, so that `alpha=1` is a float."""
    protos = []
    for name, given in attributes.items():
        kind: Any = int(schema.attributes[name].type)  # type: ignore[call-overload]
        if kind == onnx.AttributeProto.FLOAT:
            given = float(given)
        elif kind == onnx.AttributeProto.TENSOR:
            given = numpy_helper.from_array(given)
        protos.append(helper.make_attribute(name, given, attr_type=kind))
    return protos


def infer(
    schema: onnx.defs.OpSchema,
    inputs: Sequence[Value | None],
    attributes: Mapping[str, Any],
    output_count: int,
) -> list[Inferred]:
    named = {f"in{i}": value for i, value in enumerate(inputs) if value is not None}
    node = onnx.NodeProto(
        op_type=schema.name,
        domain=schema.domain,
        input=["" if value is None else f"in{i}" for i, value in enumerate(inputs)],
        output=[f"out{i}" for i in range(output_count)],
        attribute=attribute_protos(schema, attributes),
    )
    symbols = {_symbol(d): d for v in named.values() for d in v.dims or () if isinstance(d, Value)}
    types = {name: type_proto(value, _symbol) for name, value in named.items()}
    data = {
        name: numpy_helper.from_array(value.weight.read())
        for name, value in named.items()
        if value.weight and value.weight.size <= SMALL and value.rank <= 1
    }
    try:
        results = onnx.shape_inference.infer_node_outputs(schema, node, types, data)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
        operands = ", ".join(map(repr, named.values()))
        reason = str(error).split("\n")[0].rpartition("] ")[2]
        raise Error(f"ONNX's {schema.name} cannot take {operands}: {reason}") from error
    return [_inferred(results[name], symbols) for name in node.output]


def _symbol(dim: Value) -> str:
    return f"{dim.node.serial}.{dim.index}"


def _inferred(proto: onnx.TypeProto, symbols: Mapping[str, Value]) -> Inferred:
    is_sequence = proto.HasField("sequence_type")
    tensor = (proto.sequence_type.elem_type if is_sequence else proto).tensor_type
    dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
    if not tensor.HasField("shape"):
        return Inferred(dtype, None, is_sequence)
    dims: list[Dim | None] = [
        dim.dim_value if dim.HasField("dim_value") else symbols.get(dim.dim_param)
        for dim in tensor.shape.dim
    ]
    return Inferred(dtype, dims, is_sequence)
