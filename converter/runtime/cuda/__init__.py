"""Which nodes of a model ONNX Runtime's CUDA provider would leave to the CPU. No GPU is needed.

`kernels.txt` is its kernel registry, as `benchmarks/cuda_kernels.py` prints it: on each line an op,
a range of its versions, and the types that each of its type variables may have.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import onnx
import onnx.inliner
from onnx import helper

from paddleops.converter.base.errors import Error, located, require
from paddleops.converter.graph.inference import formal_at
from paddleops.converter.runtime.cuda.attributes import declined
from paddleops.converter.runtime.runner import OnnxModel, without_weights

_SEQUENCE, _ANY_TENSOR = "sequence", "tensor"


@dataclass(frozen=True)
class _Kernel:
    versions: range
    types: Mapping[str, list[str]]

    def takes(self, variable: str, kind: str) -> bool:
        allowed = self.types.get(variable, [kind])
        return kind in allowed or (kind != _SEQUENCE and _ANY_TENSOR in allowed)


def fallbacks(model: OnnxModel) -> dict[str, Any]:
    """The nodes with no CUDA kernel, those of subgraphs and of function bodies included."""
    proto = without_weights(model)
    with located("the model" if proto is model else model):
        opset = next((o.version for o in proto.opset_import if o.domain in ("", "ai.onnx")), 0)
        require(opset, "it is not an ONNX model. Convert it first.")
        try:
            typed = onnx.shape_inference.infer_shapes(onnx.inliner.inline_local_functions(proto))
        except (
            RuntimeError,
            onnx.shape_inference.InferenceError,
            onnx.checker.ValidationError,
        ) as error:
            raise Error(f"it is not a valid ONNX model: {error}") from error
    nodes = [(node, _reason(node, types, opset)) for node, types in _nodes(typed.graph, {})]
    return {
        "judged_by": _registry()[0],
        "opset": opset,
        "nodes": len(nodes),
        "on_cpu": [
            {"node": node.name, "op": node.op_type, "reason": reason}
            for node, reason in nodes
            if reason
        ],
    }


@cache
def _registry() -> tuple[str, dict[str, list[_Kernel]]]:
    release, *lines = files(__name__).joinpath("kernels.txt").read_text("ascii").splitlines()
    kernels = defaultdict(list)
    for op_type, versions, *constraints in map(str.split, lines):
        first, last = map(int, versions.split("-"))
        types = {name: kinds.split(",") for name, kinds in (c.split("=") for c in constraints)}
        kernels[op_type].append(_Kernel(range(first, last + 1), types))
    return release, dict(kernels)


def _nodes(
    graph: onnx.GraphProto, outer: Mapping[str, str]
) -> Iterator[tuple[onnx.NodeProto, Mapping[str, str]]]:
    """Each node, with the types of the tensors that it can see."""
    types = {**outer, **{x.name: _dtype_name(x.data_type) for x in graph.initializer}}
    for value in (*graph.input, *graph.value_info, *graph.output):
        if value.type.HasField("sequence_type"):
            types[value.name] = _SEQUENCE
        elif value.type.tensor_type.elem_type:
            types[value.name] = _dtype_name(value.type.tensor_type.elem_type)
    for node in (node for node in graph.node if node.op_type != "Constant"):
        yield node, types
        for attribute in (a for a in node.attribute if a.HasField("g")):
            yield from _nodes(attribute.g, types)


def _dtype_name(code: int) -> str:
    return helper.tensor_dtype_to_string(code).removeprefix("TensorProto.").lower()


def _reason(node: onnx.NodeProto, types: Mapping[str, str], opset: int) -> str | None:
    if node.domain not in ("", "ai.onnx"):
        return f"it is a custom op, of the domain {node.domain}"
    kernels = _registry()[1].get(node.op_type)
    if not kernels or not onnx.defs.has(node.op_type, opset):
        return "no kernel"
    schema = onnx.defs.get_schema(node.op_type, opset)
    kernels = [kernel for kernel in kernels if schema.since_version in kernel.versions]
    if not kernels:
        return f"no kernel at opset {opset}"
    wanted = [
        (formal_at(formals, position), types[name])
        for names, formals in ((node.input, schema.inputs), (node.output, schema.outputs))
        for position, name in enumerate(names)
        if name in types
    ]
    # A kernel names a constraint after the schema's type variable, or after one operand.
    bound = [(key, kind) for formal, kind in wanted for key in (formal.type_str, formal.name)]
    if not any(all(kernel.takes(*pair) for pair in bound) for kernel in kernels):
        return f"no kernel for {', '.join(dict.fromkeys(kind for _, kind in wanted))}"
    return declined(node)
