"""For files of plain QDQ: keep ONNX Runtime to the fusions that give the graph's own results."""

import numpy as np

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.op_sets import CONV_AND_MATMUL, LAYOUT_OPS
from paddleops.converter.graph.pattern import pat, source_of, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.quantized import (
    INT8,
    as_levels,
    change_source,
    dequantize_by_arithmetic,
    is_dequantized,
    is_from_int8,
    scale_of,
    to_float_on_loading,
)
from paddleops.converter.toolkit.shapes import cast, full

# What the optimiser may fold into the node before, or move a quantiser across.
_ABSORBED = (*LAYOUT_OPS, "Add", "BatchNormalization", "Clip", "Mul", "Relu")


def _invites_lossy_fusion(x: Value, scale: Value, zero: Value) -> bool:
    """The optimiser merges two quantisers in a row, looks a softmax up in a coarse table, and
    rounds the float weights and bias of a layer that stands between quantisers.
    """
    if scale.rank or zero.dtype != INT8 or zero.constant != 0:
        return False
    if source_of(x, LAYOUT_OPS).node.op_type in ("DequantizeLinear", "Softmax"):
        return True
    layer = source_of(x, _ABSORBED).node
    return layer.op_type in CONV_AND_MATMUL and not all(map(is_dequantized, layer.operands[1:]))


@rewrites(pat.QuantizeLinear(var.x, var.scale, var.zero), when=_invites_lossy_fusion)
def quantize_by_arithmetic(x: Value, scale: Value) -> Value:
    return cast(op.Min(op.Max(op.Round(x / scale), -128), 127), INT8)


@rewrites(var.x @ var.weight.where(is_from_int8))
def exact_matmul(x: Value, weight: Value) -> Value | None:
    x_scale, scale = scale_of(x), scale_of(weight)
    if x_scale is None or x_scale.rank or scale is None or scale.shape[-2:-1] not in ((), (1,)):
        # Beside a dequantised weight, the optimiser would quantise a float operand itself.
        return x @ change_source(weight, dequantize_by_arithmetic)
    # Scaling afterwards keeps a bias out of the product, where it would be rounded to int32.
    return (_levels_of(x) @ _to_uint8(_levels_of(weight))) * (x_scale * scale)


@rewrites(pat.Conv(var.x, var.weight.where(is_dequantized), ...))
def unsigned_conv_weight(node: Node, x: Value, weight: Value) -> Value:
    return emit_again(node, [x, _to_uint8(weight), *node.inputs[2:]])


def _to_uint8(x: Value) -> Value:
    """The same DequantizeLinear, of uint8. With int8 weights, x86 kernels without VNNI overflow."""
    integers, scale, *_ = x.node.operands
    if not current().target.uint8 or integers.dtype != INT8:
        return x
    middle = np.uint8(128)
    if integers.weight:
        shifted = cast(to_float_on_loading(integers) + 128, middle.dtype)
    else:
        shifted = op.QuantizeLinear(as_levels(integers), np.float32(1), middle)
    zero = full(scale.shape, middle, middle.dtype)
    return op.DequantizeLinear(shifted, scale, zero, **x.node.attributes)


def _levels_of(x: Value) -> Value:
    source = source_of(x, LAYOUT_OPS)
    integers = source.node.operands[0]
    if x == source or integers.weight:
        return as_levels(change_source(x, lambda _: integers))
    # Only a quantiser right before its dequantiser gets the fast kernels.
    moved = change_source(x, lambda _: as_levels(integers))
    return as_levels(op.QuantizeLinear(moved, np.float32(1), np.int8(0)))
