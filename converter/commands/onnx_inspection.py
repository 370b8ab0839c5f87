"""What an ONNX model takes, gives and is made of."""

from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any

import onnx
from onnx import helper

from paddleops.converter.base.errors import located, note, refusing, require
from paddleops.converter.formats.sniffing import Kind, kind_of
from paddleops.converter.runtime.onnx_files import data_files, nested_nodes, total_bytes
from paddleops.converter.runtime.runner import OnnxModel, without_weights


def is_onnx(source: Any) -> bool:
    if not isinstance(source, str | PathLike):
        return isinstance(source, onnx.ModelProto)
    with located(source):
        return Path(source).is_file() and kind_of(Path(source)) is Kind.ONNX


def summarise_onnx(model: OnnxModel) -> dict[str, Any]:
    """It is only read, so it need not be one that ONNX Runtime can load."""
    proto = without_weights(model)
    path = Path(model) if isinstance(model, str | PathLike) else None
    name = str(path or "the model")
    files = data_files(path, proto) if path else []
    for file in files:
        if not file.is_file():
            note(f"{file}, which holds weights of the model, is missing")
    with located(name), refusing("it is not a well-formed ONNX model"):
        require(proto.graph.output, "it has no outputs, so it is cut short or is not an ONNX model")
        weights = {tensor.name for tensor in proto.graph.initializer}
        ops = Counter(map(_op_name, nested_nodes(proto.graph.node)))
        return {
            "source": name,
            "format": "ONNX",
            "producer": f"{_text(proto.producer_name)} {_text(proto.producer_version)}".strip(),
            "ir_version": proto.ir_version,
            "opsets": {_text(x.domain) or "ai.onnx": x.version for x in proto.opset_import},
            "inputs": [_value(x) for x in proto.graph.input if x.name not in weights],
            "outputs": [_value(x) for x in proto.graph.output],
            "metadata": {_text(x.key): _text(x.value) for x in proto.metadata_props},
            "ops": dict(ops.most_common()),
            "bytes": total_bytes(model, proto),
            "external_data": list(map(str, files)),
        }


def _op_name(node: onnx.NodeProto) -> str:
    return f"{_text(node.domain)}.{_text(node.op_type)}".removeprefix("ai.onnx.").lstrip(".")


def _value(value: onnx.ValueInfoProto) -> dict[str, Any]:
    """A shape is None if even the rank is unknown. A sequence or a map has its kind as dtype."""
    kind, tensor = value.type.WhichOneof("value"), value.type.tensor_type
    dtype = kind and kind.removesuffix("_type")
    if tensor.elem_type == onnx.TensorProto.STRING:
        dtype = "string"
    elif tensor.elem_type:
        dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type).name
    shape = list(map(_size, tensor.shape.dim)) if tensor.HasField("shape") else None
    return {"name": _text(value.name), "dtype": dtype, "shape": shape}


def _size(dim: onnx.TensorShapeProto.Dimension) -> int | str:
    return dim.dim_value if dim.HasField("dim_value") else _text(dim.dim_param) or -1


def _text(field: str | bytes) -> str:
    """Protobuf gives bytes for a string that is not UTF-8."""
    return field if isinstance(field, str) else field.decode(errors="backslashreplace")
