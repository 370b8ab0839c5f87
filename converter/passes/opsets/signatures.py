"""The same node, with the inputs and attributes that it has in another opset."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, defs, helper

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import constant
from paddleops.converter.graph.inference import Inferred, formal_at, schema_of
from paddleops.converter.graph.rule import Step
from paddleops.converter.graph.target import OPSET
from paddleops.converter.graph.value import Value

Inputs = list[Value | None]
Attributes = dict[str, Any]

_REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod SumSquare".split()
# The opset before which an op's second input was an attribute, and that attribute.
_ONCE_ATTRIBUTES = {
    **{f"Reduce{kind}": (18, "axes") for kind in _REDUCTIONS},
    "ReduceSum": (13, "axes"),
    "Split": (13, "split"),
    "Squeeze": (13, "axes"),
    "Unsqueeze": (13, "axes"),
}
# The last opset in which ONNX Runtime has a kernel for the op.
_LAST_KERNELS = {
    **dict.fromkeys(["MaxRoiPool", "Multinomial", "RoiAlign"], 21),
    **dict.fromkeys(["RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"], 21),
    **dict.fromkeys(["DequantizeLinear", "QuantizeLinear"], 27),
}
_GRID_MODES = {"bilinear": "linear", "bicubic": "cubic", "nearest": "nearest"}


def adapt_signature(step: Step) -> Sequence[Value | None] | None:
    node, graph = step.node, current()
    if node.domain:
        return None
    inputs, attributes = list(node.inputs), dict(node.attributes)
    if node.opset <= OPSET:
        _adapt(node.op_type, inputs, attributes, graph.opset)
    _require_form(node.op_type, inputs, attributes, step.results, graph.opset)
    new = graph.copy(node, inputs, attributes)
    return [
        result and graph.value(new, index, result.dtype, None, is_sequence=result.is_sequence)
        for index, result in enumerate(step.results)
    ]


def _adapt(op_type: str, inputs: Inputs, attributes: Attributes, opset: int) -> None:
    since, name = _ONCE_ATTRIBUTES.get(op_type, (0, ""))
    if opset < since and len(inputs) == 2 and inputs[1] is not None and inputs[1].weight:
        if numbers := inputs[1].weight.read().ravel().tolist():
            attributes[name] = numbers
        del inputs[1]
    match op_type:
        case "Resize" if opset < 13:
            absent = constant(np.zeros(0, FLOAT32))
            inputs[:] = [absent if x is None else x for x in inputs]
        case "Softmax" | "LogSoftmax" if opset < 13:
            attributes.setdefault("axis", -1)
        case "RoiAlign" if opset < 16:
            del attributes["coordinate_transformation_mode"]
        case "GridSample" if opset >= 20:
            attributes["mode"] = _GRID_MODES[attributes["mode"]]
        case "DFT" if opset >= 20:
            inputs += [None] * (2 - len(inputs)) + [constant(attributes.pop("axis"))]


def _require_form(
    op_type: str,
    inputs: Inputs,
    attributes: Attributes,
    results: Sequence[Inferred | None],
    opset: int,
) -> None:
    require(defs.has(op_type, opset, ""), f"it needs ONNX's {op_type}, which opset {opset} lacks")
    last = _LAST_KERNELS.get(op_type, opset)
    require(opset <= last, f"ONNX Runtime has no {op_type} after opset {last}: use --opset {last}")
    schema, old = schema_of(op_type, opset), f"in opset {opset}, ONNX's {op_type}"
    for name in attributes:
        require(name in schema.attributes, f"{old} has no attribute {name!r}")
    require(len(inputs) <= schema.max_input, f"{old} cannot take its last operand at run time")
    for formals, tensors in ((schema.inputs, inputs), (schema.outputs, results)):
        for position, x in enumerate(tensors):
            if x is not None:
                kind = "a tensor array" if x.is_sequence else x.dtype
                types = formal_at(formals, position).types
                require(_type_name(x) in types, f"{old} cannot work on {kind}")


def _type_name(x: Value | Inferred) -> str:
    element: Any = helper.np_dtype_to_tensor_dtype(x.dtype)
    tensor = f"tensor({TensorProto.DataType.Name(element).lower()})"
    return f"seq({tensor})" if x.is_sequence else tensor
