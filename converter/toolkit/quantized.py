"""Quantised tensors in the graph: a DequantizeLinear of int8, perhaps reshaped or transposed."""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from paddleops.converter.graph.emit import emit, emit_again, op
from paddleops.converter.graph.op_sets import LAYOUT_OPS
from paddleops.converter.graph.pattern import source_of
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import reshape

INT8 = np.dtype("int8")


def is_dequantized(x: Value) -> bool:
    return x.node.op_type == "DequantizeLinear"


def is_from_int8(x: Value) -> bool:
    source = source_of(x, LAYOUT_OPS)
    return is_dequantized(source) and source.node.operands[0].dtype == INT8


def as_levels(integers: Value) -> Value:
    """An int8 tensor as floats, in the form in which a runtime finds the integers."""
    return op.DequantizeLinear(integers, np.float32(1), np.int8(0))


def change_source(x: Value, change: Callable[[Value], Value]) -> Value:
    """x, with a change made to the tensor that it was reshaped or transposed from."""
    if x.node.op_type not in LAYOUT_OPS:
        return change(x)
    source, *others = x.node.operands
    changed = change_source(source, change)
    return x if changed == source else emit_again(x.node, [changed, *others], x.dims)


def scale_of(x: Value) -> Value | None:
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


def largest_level(integers: Value) -> int:
    """The largest magnitude in a constant of int8."""
    levels = integers.node.attributes["value"].read()
    return max(int(levels.max(initial=0)), -int(levels.min(initial=0)))


def to_float_on_loading(integers: Value) -> Value:
    """Only the runtime folds a pinned node, so the file keeps the int8."""
    return emit("Cast", [integers], {"to": TensorProto.FLOAT}, pinned=True)[0]


def dequantize_by_arithmetic(x: Value) -> Value:
    """A DequantizeLinear of int8, in a form that a runtime folds if it can, and never fuses."""
    scale = scale_of(x)
    return x if scale is None else to_float_on_loading(x.node.operands[0]) * scale
