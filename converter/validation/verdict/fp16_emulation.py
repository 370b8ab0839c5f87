"""Where a model computes in float16, and a copy that rounds and overflows as a GPU would.

ONNX Runtime's CPU provider computes most float16 nodes in float32, and drops the Casts between
them, even those that are added on purpose. So the copy rounds by float32 arithmetic.
"""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from paddleops.converter.base.dtypes import Array

# These give their operands' numbers unchanged, and so neither round nor overflow.
_MOVING = frozenset(
    """Concat DepthToSpace Expand Flatten Gather Identity MaxPool Relu Reshape Slice SpaceToDepth
    Split Squeeze Tile Transpose Unsqueeze""".split()
)
_CONSTANTS = {
    "#splitter": 2.0**13 + 1,  # Veltkamp's: it leaves 11 of float32's 24 bits
    "#least_normal": 2.0**-14,
    "#shift": 0.75,  # near it, float32's step is that of float16's subnormal numbers
    "#too_large": 65520.0,  # the least that rounds to infinity
    "#infinity": np.inf,
}


def with_real_rounding(model: onnx.ModelProto) -> onnx.ModelProto:
    """The copy. Its extra outputs tell which tensors are finite, for `first_overflow`."""
    rounded = onnx.shape_inference.infer_shapes(model)
    graph = rounded.graph
    floats = _tensors_of(graph, TensorProto.FLOAT) | _tensors_of(graph, TensorProto.FLOAT16)
    watched = {
        name: None
        for node in _rounding_nodes(graph)
        for name in (*node.input, *node.output)
        if name in floats
    }
    weights = {tensor.name for tensor in graph.initializer}
    _round_results(graph)
    for name in (name for name in watched if name not in weights):
        graph.node.extend(_finiteness(name))
        graph.output.append(helper.make_tensor_value_info(_check(name), TensorProto.FLOAT, []))
    for name, value in _CONSTANTS.items():
        graph.initializer.append(numpy_helper.from_array(np.array(value, np.float32), name))
    return rounded


class Float16Tensors:
    """The main graph of a float16 model, in terms of Paddle's variables, the `labels`."""

    def __init__(self, model: onnx.ModelProto, labels: Collection[str]) -> None:
        graph = onnx.shape_inference.infer_shapes(model).graph
        self._labels = labels
        self._steps = [(list(_reads(node)), list(node.output)) for node in graph.node]
        self._casts = {n.output[0]: n.input[0] for n in graph.node if n.op_type == "Cast"}
        # The tensors that float16 has rounded since the last variables before them.
        self.inexact = {x.name for x in graph.initializer if x.data_type == TensorProto.FLOAT16}
        # An output is checked only at the program's end, so those that read it start earlier.
        unchecked = self.inexact | {x.name for x in graph.output}
        self.inexact |= {name for node in _rounding_nodes(graph) for name in node.output}
        for node, (reads, writes) in zip(graph.node, self._steps, strict=True):
            inherits = any(x in self.inexact and (x in unchecked or x not in labels) for x in reads)
            if inherits or any(map(_has_halves, _subgraphs(node))):
                self.inexact.update(writes)

    def first_overflow(self, output: str, results: Mapping[str, Array]) -> str | None:
        """The first variable before the output that finite operands have made infinite."""
        needed = {output}
        for reads, writes in reversed(self._steps):
            if needed.intersection(writes):
                needed.update(reads)

        def is_finite(name: str) -> bool:
            return _check(name) not in results or bool(np.isfinite(results[_check(name)]))

        for reads, writes in self._steps:
            for name in needed.intersection(writes):
                is_watched = all(_check(x) in results for x in reads[:1]) and name in self.inexact
                if is_watched and not is_finite(name) and all(map(is_finite, reads)):
                    return self._variable_of(name)
        return None

    def _variable_of(self, tensor: str) -> str:
        """The variable that the tensor is a cast of, or else the first that it goes into."""
        if tensor not in self._labels and self._casts.get(tensor) in self._labels:
            return self._casts[tensor]
        reached = {tensor}
        for reads, writes in self._steps:
            if reached.intersection((*reads, *writes)):
                reached.update(writes)
                if labelled := [name for name in writes if name in self._labels]:
                    return labelled[0]
        return tensor


def _tensors_of(graph: onnx.GraphProto, element_type: int) -> set[str]:
    declared = (*graph.input, *graph.value_info, *graph.output)
    return {x.name for x in declared if x.type.tensor_type.elem_type == element_type}


def _rounding_nodes(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    halves = _tensors_of(graph, TensorProto.FLOAT16)
    return [n for n in graph.node if n.op_type not in _MOVING and halves.intersection(n.output)]


def _subgraphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def _has_halves(graph: onnx.GraphProto) -> bool:
    inner = (subgraph for node in graph.node for subgraph in _subgraphs(node))
    return bool(_tensors_of(graph, TensorProto.FLOAT16)) or any(map(_has_halves, inner))


def _reads(node: onnx.NodeProto) -> Iterator[str]:
    yield from filter(None, node.input)
    for subgraph in _subgraphs(node):
        for inner in subgraph.node:
            yield from _reads(inner)


def _round_results(graph: onnx.GraphProto) -> None:
    halves = _tensors_of(graph, TensorProto.FLOAT16)
    nodes = []
    for node in graph.node:
        for subgraph in _subgraphs(node):
            _round_results(subgraph)
        nodes.append(node)
        for index, name in enumerate(node.output):
            if name in halves and node.op_type not in _MOVING:
                node.output[index] = f"{name}#exact"
                nodes += _rounding(name)
    graph.CopyFrom(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer)
    )


def _rounding(name: str) -> list[onnx.NodeProto]:
    """From `name#exact` to `name`, which then fits float16 whether or not its Cast is dropped."""
    nodes: list[onnx.NodeProto] = []

    def add(op_type: str, *inputs: str, **attributes: int) -> str:
        result = f"{name}#{len(nodes)}"
        nodes.append(helper.make_node(op_type, inputs, [result], **attributes))  # type: ignore[arg-type]
        return result

    x = add("Cast", f"{name}#exact", to=TensorProto.FLOAT)
    size, spread = add("Abs", x), add("Mul", x, "#splitter")
    normal = add("Sub", spread, add("Sub", spread, x))
    subnormal = add("Sub", add("Add", x, "#shift"), "#shift")
    finite = add("Where", add("Less", size, "#least_normal"), subnormal, normal)
    result = add("Where", add("Less", size, "#too_large"), finite, add("Mul", x, "#infinity"))
    return [*nodes, helper.make_node("Cast", [result], [name], to=TensorProto.FLOAT16)]


def _finiteness(name: str) -> list[onnx.NodeProto]:
    """The sum of x - x, which is 0 if all of x is finite, and NaN otherwise."""
    wide, zeros = f"{name}#wide", f"{name}#zeros"
    return [
        helper.make_node("Cast", [name], [wide], to=TensorProto.FLOAT),
        helper.make_node("Sub", [wide, wide], [zeros]),
        helper.make_node("ReduceSum", [zeros], [_check(name)], keepdims=0),
    ]


def _check(name: str) -> str:
    return f"{name}#finite"
