"""Keep ONNX Runtime's optimiser to the integer kernels that give the graph's own results."""

import numpy as np
from onnx import TensorProto

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import emit, emit_again, op
from paddleops.converter.graph.op_sets import CONV_AND_MATMUL, LAYOUT_OPS
from paddleops.converter.graph.pattern import pat, source_of, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.quantized import (
    INT8,
    as_levels,
    change_source,
    is_dequantized,
    is_from_int8,
)
from paddleops.converter.toolkit.shapes import cast, full, reshape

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
    x_scale, scale = _scale_of(x), _scale_of(weight)
    if x_scale is None or x_scale.rank or scale is None or scale.shape[-2:-1] not in ((), (1,)):
        # Beside a dequantised weight, the optimiser would quantise a float operand itself.
        return x @ change_source(weight, _dequantize_by_arithmetic)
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
        shifted = cast(_to_float_on_loading(integers) + 128, middle.dtype)
    else:
        shifted = op.QuantizeLinear(as_levels(integers), np.float32(1), middle)
    zero = full(scale.shape, middle, middle.dtype)
    return op.DequantizeLinear(shifted, scale, zero, **x.node.attributes)


def _to_float_on_loading(integers: Value) -> Value:
    """Only the runtime folds a pinned node, so the file keeps the int8."""
    return emit("Cast", [integers], {"to": TensorProto.FLOAT}, pinned=True)[0]


def _scale_of(x: Value) -> Value | None:
    """If x is dequantised, the scale, shaped to broadcast against it."""
    source = source_of(x, LAYOUT_OPS)
    if not is_dequantized(source):
        return None
    scale = source.node.operands[1]
    if scale.rank == 0:
        return scale
    axis = source.node.attributes["axis"]
    scale = reshape(scale, [scale.shape[0] if i == axis else 1 for i in range(source.rank)])
    if x.node.op_type == "Transpose" and x.node.operands == [source]:
        return op.Transpose(scale, **x.node.attributes)
    return scale if x == source and x.rank > 1 else None


def _levels_of(x: Value) -> Value:
    source = source_of(x, LAYOUT_OPS)
    integers = source.node.operands[0]
    if x == source or integers.weight:
        return as_levels(change_source(x, lambda _: integers))
    # Only a quantiser right before its dequantiser gets the fast kernels.
    moved = change_source(x, lambda _: as_levels(integers))
    return as_levels(op.QuantizeLinear(moved, np.float32(1), np.int8(0)))


def _dequantize_by_arithmetic(x: Value) -> Value:
    scale = _scale_of(x)
    return x if scale is None else _to_float_on_loading(x.node.operands[0]) * scale
