"""For targets without uint8: keep signed weights out of the kernels that overflow.

ONNX Runtime and OpenVINO fuse a signed DequantizeLinear into the Conv or MatMul that reads it, and
on x86 processors without VNNI that kernel saturates.
"""

from paddleops.converter.graph.emit import emit_again
from paddleops.converter.graph.op_sets import CONV_AND_MATMUL
from paddleops.converter.graph.pattern import one_of, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.int8.levels import barrier
from paddleops.converter.toolkit.quantized import is_from_int8


@rewrites(one_of(CONV_AND_MATMUL, var.x, var.weight.where(is_from_int8), ...))
def hide_signed_weight(node: Node, x: Value, weight: Value) -> Value:
    return emit_again(node, [x, barrier(weight), *node.inputs[2:]])
