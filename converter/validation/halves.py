"""A float16 model that rounds and overflows on the CPU as it would on a GPU.

ONNX Runtime's CPU provider computes most float16 nodes in float32, and drops the Casts between.
"""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import TensorProto, helper

from paddleops.converter.dtypes import Array

_SUM = "#sum"


def with_real_rounding(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy in which every float16 result passes through Casts that are not dropped.

    It also gives the sum of each one in the main graph, for `first_overflow`.
    """
    rounded = onnx.shape_inference.infer_shapes(model)
    for name in _round_results(rounded.graph):
        total = f"{name}{_SUM}"
        rounded.graph.node.append(helper.make_node("ReduceSum", [_wide(name)], [total], keepdims=0))
        rounded.graph.output.append(helper.make_tensor_value_info(total, TensorProto.DOUBLE, []))
    return rounded


def first_overflow(results: Mapping[str, Array]) -> str | None:
    sums = ((name, x) for name, x in results.items() if name.endswith(_SUM))
    return next((name.removesuffix(_SUM) for name, x in sums if not np.isfinite(x)), None)


def _round_results(graph: onnx.GraphProto) -> list[str]:
    halves = {
        x.name for x in graph.value_info if x.type.tensor_type.elem_type == TensorProto.FLOAT16
    }
    nodes, rounded = [], []
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _round_results(attribute.g)
        nodes.append(node)
        for index, name in enumerate(node.output):
            if name in halves:
                exact = node.output[index] = f"{name}#exact"
                nodes.append(
                    helper.make_node("Cast", [exact], [_wide(name)], to=TensorProto.DOUBLE)
                )
                nodes.append(
                    helper.make_node("Cast", [_wide(name)], [name], to=TensorProto.FLOAT16)
                )
                rounded.append(name)
    graph.CopyFrom(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer)
    )
    return rounded


def _wide(name: str) -> str:
    return f"{name}#wide"
