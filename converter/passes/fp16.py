"""`--fp16`: weights, products and the cheap steps after them in float16, and the rest in float32.

A float16 node's results are cast back at once, and the next such node reaches behind that Cast.
So inputs, outputs, loops and custom ops keep their types, and Casts that nothing needs drop out.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from onnx import TensorProto

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.builder import SMALL, current
from paddleops.converter.graph.emit import emit, op
from paddleops.converter.graph.inference import schema_of
from paddleops.converter.graph.op_sets import PRODUCTS
from paddleops.converter.graph.replay import Step, replayed
from paddleops.converter.graph.target import OPSET
from paddleops.converter.graph.traced import Traced, reachable
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.program.ir import Weight

_HALF = np.dtype(np.float16)
_LIMITS = np.finfo(_HALF)
# A product with a weight begins a float16 stretch, and these continue it. Sums over many elements,
# powers, quotients and normalisations end it.
_FOLLOWERS = """Add AveragePool Clip Concat DepthToSpace Expand Flatten Gather HardSigmoid HardSwish
    Identity LeakyRelu MaxPool Mul Pad PRelu Relu Reshape Resize Slice SpaceToDepth Split Squeeze
    Sub Tanh Tile Transpose Unsqueeze""".split()
# Outside a product, a larger constant is a coordinate, a count or a mask, and needs its digits.
_LARGEST_OPERAND = 64.0


def halved(traced: Traced) -> Traced:
    result = replayed(traced, _Halving().rewrite)
    # Where a Cast back has dropped out, the float16 tensor takes over its Paddle name.
    kept = set(reachable(result.outputs.values()))
    labels = {
        name: _behind_cast(x) if x is not None and _is_halved(x) and x.node not in kept else x
        for name, x in result.labels.items()
    }
    return replace(result, labels=labels)


class _Halving:
    def __init__(self) -> None:
        self._largest = cache(_largest)
        self._half_weight = cache(_half_weight)

    def rewrite(self, step: Step) -> Sequence[Value | None] | None:
        node = step.node
        if node.domain:
            return None
        if node.op_type == "Shape":
            inputs = [_behind_cast(x) if _is_halved(x) else x for x in node.inputs]
        elif self._can_halve(node):
            data = _data_operands(node)
            inputs = [self._half(x) if i in data else x for i, x in enumerate(node.inputs)]
            return [_widened(x) for x in _copied(step, inputs, _HALF)]
        else:
            inputs = [self._stored_as_half(x) for x in node.inputs]
        return None if inputs == list(node.inputs) else _copied(step, inputs, FLOAT32)

    def _can_halve(self, node: Node) -> bool:
        is_product = node.op_type in PRODUCTS
        if not (is_product or node.op_type in _FOLLOWERS or _is_scale_and_shift(node)):
            return False
        operands = list(_data_operands(node).values())
        weights = [x for x in operands if x.weight]
        computed = [x for x in operands if not x.weight]
        limit = float(_LIMITS.max) if is_product else _LARGEST_OPERAND
        if any(x.dtype != FLOAT32 for x in operands) or not all(
            self._fits(x, limit) for x in weights
        ):
            return False
        if is_product and any(x.weight for x in operands[:2]):
            return True
        if not computed:  # a look-up in a table
            return any(map(_is_large, weights))
        is_square = node.op_type == "Mul" and operands[0] == operands[1]
        return not is_square and all(map(_is_halved, computed))

    def _fits(self, x: Value, limit: float) -> bool:
        largest = self._largest(x)
        return largest == 0 or float(_LIMITS.tiny) <= largest <= limit

    def _half(self, x: Value | None) -> Value:
        assert x is not None
        if x.weight:
            return self._half_weight(x)
        return _behind_cast(x) if _is_halved(x) else op.Cast(x, to=TensorProto.FLOAT16)

    def _stored_as_half(self, x: Value | None) -> Value | None:
        if x is None or x.dtype != FLOAT32 or not _is_large(x):
            return x
        if not self._fits(x, _LARGEST_OPERAND):
            return x
        # The name keeps the Cast from being folded. A runtime folds it as it loads.
        return emit("Cast", [self._half_weight(x)], {"to": TensorProto.FLOAT}, name="widen")[0]


def _data_operands(node: Node) -> dict[int, Value]:
    """Those of the first one's type, and not such as Resize's scales."""
    formals = schema_of(node.op_type, OPSET).inputs
    return {
        position: x
        for position, x in enumerate(node.inputs)
        if x is not None
        and (
            node.op_type == "BatchNormalization"
            or formals[min(position, len(formals) - 1)].type_str == formals[0].type_str
        )
    }


def _is_scale_and_shift(node: Node) -> bool:
    """A batch norm that divides by about 1. Real variances are often beyond float16's range."""
    if node.op_type != "BatchNormalization" or (variance := node.inputs[4]) is None:
        return False
    return variance.constant is not None and np.allclose(variance.constant, 1, atol=0.01)


def _copied(step: Step, inputs: Sequence[Value | None], dtype: np.dtype) -> list[Value | None]:
    """The node on other inputs, with its float32 results now of the dtype."""
    graph, old = current(), step.node
    node = graph.node(
        old.op_type, inputs, old.attributes, output_count=old.output_count, name=old.name
    )
    return [
        None
        if x is None
        else graph.value(
            node, index, dtype if x.dtype == FLOAT32 else x.dtype, x.dims, is_sequence=x.is_sequence
        )
        for index, x in enumerate(step.results)
    ]


def _widened(x: Value | None) -> Value | None:
    return op.Cast(x, to=TensorProto.FLOAT) if x is not None and x.dtype == _HALF else x


def _is_halved(x: Value | None) -> bool:
    return x is not None and x.node.op_type == "Cast" and _behind_cast(x).dtype == _HALF


def _behind_cast(x: Value | None) -> Value:
    assert x is not None and x.node.inputs[0] is not None
    return x.node.inputs[0]


def _is_large(x: Value) -> bool:
    """A matrix of weights. A vector costs little, and may hold statistics or thresholds."""
    return bool(x.weight and x.weight.size > SMALL and sum(n > 1 for n in x.weight.shape) > 1)


def _largest(x: Value) -> float:
    assert x.weight
    array = x.weight.read()
    return float(np.maximum(array.max(initial=0), -array.min(initial=0)))


def _half_weight(x: Value) -> Value:
    weight = x.weight
    assert weight
    half = Weight(_HALF, weight.shape, lambda: weight.read().astype(_HALF))
    return current().weight(half, x.node.name)
