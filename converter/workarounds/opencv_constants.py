"""OpenCV 4 stumbles on a node that reads only constants, and on a constant that is read twice."""

from dataclasses import replace
from typing import Any

import numpy as np
from onnx import helper

from paddleops.converter.base.dtypes import FLOAT32, Array
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import SMALL, current
from paddleops.converter.graph.emit import constant, op
from paddleops.converter.graph.folding import FOLDS
from paddleops.converter.graph.op_sets import CONV_AND_MATMUL
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.target import OPSET
from paddleops.converter.graph.traced import Traced, reachable
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import cast, reshape
from paddleops.converter.workarounds.opencv_tensors import ACTIVATIONS

# What folding leaves to the runtime, since others do it as they load the file.
_LEFT_UNFOLDED = {
    *ACTIVATIONS,
    *("ArgMax", "ArgMin", "Clip", "CumSum", "GatherElements", "Gemm", "LayerNormalization"),
    *("LogSoftmax", "Pad", "ReduceMean", "ScatterElements", "ScatterND", "Softmax", "TopK"),
    *("AveragePool", "Conv", "MaxPool", "Resize"),
} - FOLDS.keys()


def is_unfolded(node: Node) -> bool:
    return node.op_type in _LEFT_UNFOLDED and all(x.weight for x in node.operands)


def fold_remaining(step: Step) -> Results | None:
    node = step.node
    if node.op_type in FOLDS and not node.name and all(x.weight for x in node.operands):
        return [getattr(op, node.op_type)(*node.inputs, **node.attributes)]
    if not is_unfolded(node):
        return None
    if node.op_type == "GatherElements":  # ONNX's evaluator takes only a short axis
        table, places = (x.constant for x in node.operands)
        return [constant(_gather_elements(table, places, node.attributes.get("axis", 0)))]
    from onnx.reference import ReferenceEvaluator  # slow to import, and seldom needed

    names = ["" if x is None else f"x{i}" for i, x in enumerate(node.inputs)]
    results = [f"y{i}" for i in range(node.output_count)]
    proto = helper.make_node(node.op_type, names, results, **node.attributes)
    feeds = {name: x.constant for name, x in zip(names, node.inputs, strict=True) if x is not None}
    arrays = ReferenceEvaluator(proto, opsets={"": OPSET}).run(None, feeds)
    return [each and constant(x, each.dtype) for x, each in zip(arrays, step.results, strict=True)]


def _gather_elements(table: Any, places: Any, axis: int) -> Array:
    index = list(np.indices(places.shape))
    index[axis] = places
    return np.asarray(table[tuple(index)])


def connect_ends(traced: Traced) -> Traced:
    """It finds only the outputs that depend on an input, and fails on an input that none reads."""
    require(traced.inputs, "--target opencv cannot take a model that has no input")
    inputs, outputs = list(traced.inputs.values()), dict(traced.outputs)
    with traced.graph.building():
        for name, y in outputs.items():
            if y.weight or y in inputs:
                outputs[name] = _depending_on(inputs[0], y)
        needed, first = set(reachable(outputs.values())), next(iter(outputs))
        for x in inputs:
            if x.node not in needed:
                outputs[first] = _depending_on(x, outputs[first])
    return replace(traced, outputs=outputs)


def _depending_on(x: Value, y: Value) -> Value:
    element = cast(op.Gather(reshape(x, [-1]), 0), FLOAT32)
    return op.Where(element > element, y, y)


def unshare_constants(traced: Traced) -> Traced:
    """Some nodes make a layer of a constant, which every later reader gets as one input too many.

    Weights, which never become layers, may be shared among themselves.
    """
    read: set[Value] = set()
    weights: dict[Value, Value] = {}

    def own_copy(x: Value) -> Value:
        assert x.weight
        if x not in read and x.weight.size > SMALL:
            read.add(x)
            return x
        # Later passes merge the small constants that have no name.
        return current().weight(x.weight, x.node.name or "constant")

    def visit(step: Step) -> Results:
        node, inputs = step.node, list(step.node.inputs)
        for position, x in enumerate(inputs):
            if x is None or not x.weight:
                continue
            if position and node.op_type in CONV_AND_MATMUL:
                if x not in weights:
                    weights[x] = own_copy(x)
                inputs[position] = weights[x]
            else:
                inputs[position] = own_copy(x)
        copy = current().copy(node, inputs, node.attributes)
        return [each and Value(copy, i, each.dtype, None) for i, each in enumerate(step.results)]

    return replay(traced, visit)
