"""The parts of an ONNX model, and the files that hold them."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

import onnx

from paddleops.converter.base.errors import located
from paddleops.converter.runtime.runner import OnnxModel
from paddleops.converter.storage.paths import relative_path


def all_nodes(model: onnx.ModelProto) -> Iterator[onnx.NodeProto]:
    """Those of the graph, of its branches and loops, and of the model's functions."""
    for body in (model.graph.node, *(function.node for function in model.functions)):
        yield from nested_nodes(body)


def nested_nodes(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    for node in nodes:
        yield node
        for attribute in node.attribute:
            yield from nested_nodes(attribute.g.node)


def data_files(path: Path, model: onnx.ModelProto) -> list[Path]:
    """The files of external data that the model names. They need not exist."""
    tensors = list(model.graph.initializer)
    for attribute in (attribute for node in all_nodes(model) for attribute in node.attribute):
        tensors += [attribute.t, *attribute.g.initializer]
    entries = (entry for tensor in tensors for entry in tensor.external_data)
    names = {entry.value for entry in entries if entry.key == "location"}
    with located(f"{path}: its external data"):
        return sorted({path.parent / relative_path(name) for name in names})


def total_bytes(model: OnnxModel, proto: onnx.ModelProto) -> int:
    """The size of a model with its external data. `proto` is the model without that."""
    if not isinstance(model, str | PathLike):
        return proto.ByteSize()
    files = [Path(model), *data_files(Path(model), proto)]
    return sum(file.stat().st_size for file in files if file.is_file())
