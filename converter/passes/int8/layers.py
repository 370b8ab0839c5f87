"""A convolution or matrix product whose weights are constant int8 levels."""

from dataclasses import dataclass, replace

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, Array
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.op_sets import LAYOUT_OPS
from paddleops.converter.graph.pattern import one_of, source_of
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.optimize import affine
from paddleops.converter.toolkit.quantized import INT8, change_source, is_from_int8, scale_of

_LAYER = one_of(("Conv", "MatMul"), ...)


@dataclass(frozen=True)
class QuantizedLayer:
    node: Node
    x: Value
    weight: Value  # int8
    scales: Array  # float64, one for each output channel
    bias: Array  # the same

    @classmethod
    def of(cls, node: Node) -> "QuantizedLayer | None":
        if _LAYER.match(node) is None:
            return None
        x, weight, *bias = node.operands
        if x.dtype != FLOAT32 or x.dims is None or not is_from_int8(weight):
            return None
        if not all(term.weight for term in (*source_of(weight, LAYOUT_OPS).node.operands, *bias)):
            return None
        integers = change_source(weight, lambda source: source.node.operands[0])
        scale = scale_of(weight)
        if not integers.weight or not integers.weight.size or scale is None:
            return None
        if node.op_type == "MatMul" and weight.rank != 2:
            return None
        axis = _channel_axis(node)
        scales = np.asarray(scale.constant, FLOAT64)
        if scales.size > 1 and scales.shape[axis] != scales.size:
            return None
        channels = integers.weight.shape[axis]
        shifts = np.asarray(bias[0].constant, FLOAT64) if bias else np.zeros(channels)
        return cls(node, x, integers, np.full(channels, scales.ravel()), shifts)

    @property
    def is_conv(self) -> bool:
        return self.node.op_type == "Conv"

    def emit(self) -> Value:
        """The layer in float, on dequantised weights."""
        zeros = np.zeros(len(self.scales), INT8)
        axis = _channel_axis(self.node)
        weight = op.DequantizeLinear(self.weight, self.scales.astype(FLOAT32), zeros, axis=axis)
        bias = self.bias.astype(FLOAT32) if self.bias.any() else None
        if self.is_conv:
            return emit_again(self.node, [self.x, weight, bias])
        return self.x @ weight if bias is None else self.x @ weight + bias


def _channel_axis(node: Node) -> int:
    """The axis of the weights along which the output channels lie."""
    return 0 if node.op_type == "Conv" else 1


def is_depthwise(node: Node) -> bool:
    filters, depth, *_ = node.operands[1].shape
    return node.op_type == "Conv" and depth == 1 and filters == node.attributes.get("group", 1) != 1


def is_pointwise(node: Node) -> bool:
    """Whether a Conv is a matrix product at each pixel that its strides select."""
    attributes, kernel = node.attributes, node.operands[1].shape[2:]
    is_padded = any(attributes.get("pads", ())) or "auto_pad" in attributes
    return set(kernel) == {1} and attributes.get("group", 1) == 1 and not is_padded


@rewrites(affine.STEP)
def fold_into_scales(step: Step) -> Value | None:
    """A bias, scale or BatchNorm goes into the layer before it, and leaves its levels alone."""
    for chain in affine.chains_to(step.node):
        if step.readers[chain.x] > 1:
            break
        layer = QuantizedLayer.of(chain.x.node)
        if layer is None:
            continue
        terms = chain.along(1 if layer.is_conv else -1)
        if terms is None or (terms[1].any() and not layer.is_conv):
            break
        scale, shift = terms
        return replace(layer, scales=layer.scales * scale, bias=layer.bias * scale + shift).emit()
    return None
