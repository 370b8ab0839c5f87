"""Quantised tensors in the graph: a DequantizeLinear of int8, perhaps reshaped or transposed."""

from collections.abc import Callable

import numpy as np

from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.op_sets import LAYOUT_OPS
from paddleops.converter.graph.pattern import source_of
from paddleops.converter.graph.value import Value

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
