"""A float16 model that rounds and overflows on the CPU as it would on a GPU.

ONNX Runtime's CPU provider computes most float16 nodes in float32, and drops the Casts between.
"""

import onnx
from onnx import TensorProto, helper


def with_real_rounding(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy in which every float16 result passes through Casts that are not dropped."""
    rounded = onnx.shape_inference.infer_shapes(model)
    _round_results(rounded.graph)
    return rounded


def _round_results(graph: onnx.GraphProto) -> None:
    halves = {
        x.name for x in graph.value_info if x.type.tensor_type.elem_type == TensorProto.FLOAT16
    }
    nodes = []
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _round_results(attribute.g)
        nodes.append(node)
        for index, name in enumerate(node.output):
            if name in halves:
                node.output[index] = f"{name}#exact"
                nodes += _rounding(f"{name}#exact", name)
    graph.CopyFrom(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer)
    )


def _rounding(source: str, target: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Cast", [source], [f"{target}#wide"], to=TensorProto.DOUBLE),
        helper.make_node("Cast", [f"{target}#wide"], [target], to=TensorProto.FLOAT16),
    ]
