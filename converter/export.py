"""From a Program to an ONNX model, and from that to a file."""

import json
from pathlib import Path

import onnx

from paddleops.converter.atomic import replacing
from paddleops.converter.dtypes import INT64
from paddleops.converter.errors import require
from paddleops.converter.graph import Value
from paddleops.converter.graph.guards import checked_offsets
from paddleops.converter.graph.serialization import Model, reachable, serialize
from paddleops.converter.graph.state import OPSET, Graph
from paddleops.converter.metadata import LOD_LEVELS
from paddleops.converter.ops import Lowering
from paddleops.converter.program import Feed, Program, Var, lod_name
from paddleops.converter.support import require_support


def build(program: Program, *, opset: int = OPSET, portable: bool = False) -> Model:
    require(opset == OPSET, f"opset {opset} is not supported; use {OPSET}")
    require_support(program, Lowering.registry)
    with Graph(opset, portable).building() as graph:
        inputs = _Inputs(graph)
        values = {Var(name): graph.weight(w, name) for name, w in program.weights.items()}
        values |= {feed.var: inputs.add(feed) for feed in program.feeds}
        lowering = Lowering(values)
        lowering.run(program.ops)
        outputs = lowering.outputs(program)
    needed = set(reachable(outputs.values()))
    offsets = {name: value for name, value in inputs.offsets.items() if value.node in needed}
    model = serialize(graph, inputs.tensors | offsets, outputs, inputs.dim_names)
    if levels := {feed.name: feed.lod_level for feed in program.feeds if feed.lod_level}:
        model.proto.metadata_props.add(key=LOD_LEVELS, value=json.dumps(levels))
    return model


def save(model: Model, path: Path) -> None:
    with replacing(path) as file:
        file.write(model.proto.SerializeToString())
        # Protobuf merges messages that follow one another, so one weight is in memory at a time.
        for tensor in model.initializers():
            file.write(
                onnx.ModelProto(graph=onnx.GraphProto(initializer=[tensor])).SerializeToString()
            )
        require(file.tell() < onnx.checker.MAXIMUM_PROTOBUF, "the model is over protobuf's 2 GB")


class _Inputs:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.tensors: dict[str, Value] = {}
        self.offsets: dict[str, Value] = {}
        self.dim_names: dict[Value, str] = {}

    def add(self, feed: Feed) -> Value:
        """The feed's Value, with offsets that are checked once, here."""
        sizes = [dim if isinstance(dim, int) else None for dim in feed.shape]
        x = self.tensors[feed.name] = self._graph.input(feed.dtype, sizes)
        for dim, name in zip(x.shape, feed.shape, strict=True):
            if isinstance(dim, Value):
                self.dim_names[dim] = str(name)
        names = [lod_name(feed.name, level) for level in range(feed.lod_level)]
        self.offsets |= {name: self._graph.input(INT64, [None]) for name in names}
        lod: list[Value] = []
        for name in reversed(names):
            total = lod[0].shape[0] - 1 if lod else x.shape[0]
            lod.insert(0, checked_offsets(self.offsets[name], total, name))
        return x.with_lod(lod)
