"""Activations as uint8 levels, which is the form that ONNX Runtime's fast kernels take."""

from typing import Any, NamedTuple

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.emit import emit, op
from paddleops.converter.graph.op_sets import LAYOUT_OPS
from paddleops.converter.graph.pattern import source_of
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.quantized import change_source, is_dequantized

UINT8 = np.dtype("uint8")
# ONNX Runtime moves a quantiser or a dequantiser across these.
MOVES = (*LAYOUT_OPS, "Expand", "Flatten", "Gather", "MaxPool", "Resize", "Slice")


class Levels(NamedTuple):
    """The numbers `(integers - zero) * scale`."""

    integers: Value
    scale: Value
    zero: Value

    @classmethod
    def of(cls, x: Value) -> "Levels | None":
        """The levels that x was dequantised from, reshaped and transposed as x was."""
        source = source_of(x, LAYOUT_OPS)
        if not is_dequantized(source) or source.dtype != FLOAT32 or len(source.node.operands) < 3:
            return None
        integers, scale, zero = source.node.operands
        if integers.dtype != UINT8 or scale.dims != ():
            return None
        return cls(change_source(x, lambda _: integers), scale, zero)

    @property
    def highest(self) -> int:
        node = source_of(self.integers, MOVES).node
        limit = node.operands[2].constant if node.op_type == "Clip" else None
        return 255 if limit is None else int(limit)


def on_levels(op_type: str, integers: Value, *others: Any, **attributes: Any) -> Value:
    """A node on uint8. It is pinned, or a workaround would widen it."""
    return emit(op_type, [integers, *others], attributes, pinned=True)[0]


def clip_levels(integers: Value, low: int, high: int) -> Value:
    return integers if (low, high) == (0, 255) else on_levels("Clip", integers, low, high)


def barrier(x: Value) -> Value:
    """A node that changes no number, and that no fusion crosses."""
    # OpenVINO would take a Mul or an Add for part of a dequantiser.
    return op.Max(x, np.finfo(x.dtype).min)
