"""`--fp16`: weights, Conv, MatMul and the cheap steps after them in float16; the rest stays.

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
from paddleops.converter.graph.inference import input_types, schema_of
from paddleops.converter.graph.op_sets import CONV_AND_MATMUL
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Step
from paddleops.converter.graph.traced import Traced, reachable
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.program.ir import Weight

_HALF = np.dtype(np.float16)
_LIMITS = np.finfo(_HALF)
# A Conv or MatMul with a weight begins a float16 stretch, and these continue it. Sums over many
# elements, powers, quotients and normalisations end it.
_FOLLOWERS = """Add AveragePool Clip Concat DepthToSpace Expand Flatten Gather HardSigmoid HardSwish
    Identity LeakyRelu MaxPool Mul Pad PRelu Relu Reshape Resize Slice SpaceToDepth Split Squeeze
    Sub Tanh Tile Transpose Unsqueeze""".split()
# Outside those layers, a larger constant is a coordinate, a count or a mask, and needs its digits.
_LARGEST_OPERAND = 64.0


def convert_to_fp16(traced: Traced) -> Traced:
    result = replay(traced, _Converter().rewrite)
    # Where a Cast back has dropped out, the float16 tensor takes over its Paddle name.
    kept = set(reachable(result.outputs.values()))
    labels = {
        name: _behind_cast(x) if x is not None and _is_from_fp16(x) and x.node not in kept else x
        for name, x in result.labels.items()
    }
    return replace(result, labels=labels)


class _Converter:
    def __init__(self) -> None:
        self._largest = cache(_largest)
        self._half_weight = cache(_half_weight)

    def rewrite(self, step: Step) -> Sequence[Value | None] | None:
        node = step.node
        if node.domain:
            return None
        if node.op_type == "Shape":
            inputs = [_behind_cast(x) if _is_from_fp16(x) else x for x in node.inputs]
        elif self._can_convert(node):
            data = _data_operands(node)
            inputs = [self._half(x) if i in data else x for i, x in enumerate(node.inputs)]
            return [_to_float32(x) for x in _copy(step, inputs, _HALF)]
        else:
            inputs = [self._store_as_half(x) for x in node.inputs]
        return None if inputs == list(node.inputs) else _copy(step, inputs, FLOAT32)

    def _can_convert(self, node: Node) -> bool:
        is_layer = node.op_type in CONV_AND_MATMUL
        if not (is_layer or node.op_type in _FOLLOWERS or _is_scale_and_shift(node)):
            return False
        operands = list(_data_operands(node).values())
        weights = [x for x in operands if x.weight]
        computed = [x for x in operands if not x.weight]
        limit = float(_LIMITS.max) if is_layer else _LARGEST_OPERAND
        if any(x.dtype != FLOAT32 for x in operands) or not all(
            self._fits(x, limit) for x in weights
        ):
            return False
        if is_layer and any(x.weight for x in operands[:2]):
            return True
        if not computed:  # a look-up in a table
            return any(map(_is_large, weights))
        is_square = node.op_type == "Mul" and operands[0] == operands[1]
        return not is_square and all(map(_is_from_fp16, computed))

    def _fits(self, x: Value, limit: float) -> bool:
        largest = self._largest(x)
        return largest == 0 or float(_LIMITS.tiny) <= largest <= limit

    def _half(self, x: Value | None) -> Value:
        assert x is not None
        if x.weight:
            return self._half_weight(x)
        return _behind_cast(x) if _is_from_fp16(x) else op.Cast(x, to=TensorProto.FLOAT16)

    def _store_as_half(self, x: Value | None) -> Value | None:
        if x is None or x.dtype != FLOAT32 or not _is_large(x):
            return x
        if not self._fits(x, _LARGEST_OPERAND):
            return x
        # Pinned, so that the file keeps the float16. A runtime folds the Cast as it loads.
        return emit("Cast", [self._half_weight(x)], {"to": TensorProto.FLOAT}, pinned=True)[0]


def _data_operands(node: Node) -> dict[int, Value]:
    """Those of the first one's type, and not such as Resize's scales."""
    types = input_types(schema_of(node.op_type, node.opset), len(node.inputs))
    return {
        position: x
        for position, x in enumerate(node.inputs)
        if x is not None and (types[position] == types[0] or node.op_type == "BatchNormalization")
    }


def _is_scale_and_shift(node: Node) -> bool:
    """A batch norm that divides by about 1. Real variances are often beyond float16's range."""
    if node.op_type != "BatchNormalization" or (variance := node.inputs[4]) is None:
        return False
    return variance.constant is not None and np.allclose(variance.constant, 1, atol=0.01)


def _copy(step: Step, inputs: Sequence[Value | None], dtype: np.dtype) -> list[Value | None]:
    """The node on other inputs, with its float32 results now of the dtype."""
    graph = current()
    node = graph.copy(step.node, inputs, step.node.attributes)
    return [
        None
        if x is None
        else graph.value(
            node, index, dtype if x.dtype == FLOAT32 else x.dtype, x.dims, is_sequence=x.is_sequence
        )
        for index, x in enumerate(step.results)
    ]


def _to_float32(x: Value | None) -> Value | None:
    return op.Cast(x, to=TensorProto.FLOAT) if x is not None and x.dtype == _HALF else x


def _is_from_fp16(x: Value | None) -> bool:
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
