"""A convolution or matrix product with constant weights, which can take in an affine step."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, Array
from paddleops.converter.graph.builder import SMALL, current
from paddleops.converter.graph.emit import constant
from paddleops.converter.graph.pattern import one_of
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.program.ir import Weight

LAYER = one_of(("Conv", "ConvTranspose", "MatMul"), ...)
_SMALLEST_NORMAL = np.finfo(FLOAT32).tiny


@dataclass(frozen=True)
class WeightedOp:
    node: Node
    x: Value
    weight: Value
    bias: Array | None

    @classmethod
    def of(cls, node: Node) -> "WeightedOp | None":
        if LAYER.match(node) is None:
            return None
        x, weight, *bias = node.operands
        if x.dtype != FLOAT32 or not all(term.weight for term in (weight, *bias)):
            return None
        is_matrix = node.op_type != "MatMul" or weight.rank == 2
        if not is_matrix or 0 in weight.shape:
            return None
        return cls(node, x, weight, bias[0].constant if bias else None)

    @property
    def channel_axis(self) -> int:
        return -1 if self.node.op_type == "MatMul" else 1

    @property
    def takes_shift(self) -> bool:
        """Whether a shift of x can join the bias. Padding is not shifted, and MatMul has none."""
        is_padded = any(self.node.attributes.get("pads", ())) or "auto_pad" in self.node.attributes
        return self.node.op_type == "Conv" and not is_padded

    def would_copy_weight(self, scale: Array, readers: Mapping[Value, int]) -> bool:
        is_shared = readers[self.weight] > 1 and self._stored.size > SMALL
        return is_shared and bool((scale != 1).any())

    def followed_by(self, scale: Array, shift: Array) -> "WeightedOp":
        weight = self._scale(self._spread(scale, is_input=False))
        bias = shift if self.bias is None else self.bias * scale + shift
        return replace(self, weight=weight, bias=bias)

    def preceded_by(self, x: Value, scale: Array, shift: Array) -> "WeightedOp":
        bias = self.bias
        if shift.any():
            shifted = self._stored.read() * self._spread(shift, is_input=True)
            bias = shifted.reshape(len(shifted), -1).sum(1, FLOAT64) + (0 if bias is None else bias)
        return WeightedOp(self.node, x, self._scale(self._spread(scale, is_input=True)), bias)

    def emit(self) -> Value:
        bias = None if self.bias is None or not self.bias.any() else constant(self.bias, FLOAT32)
        if self.node.op_type == "MatMul":
            return self.x @ self.weight if bias is None else self.x @ self.weight + bias
        # Its shape is the old result's, so inferring it would only take time.
        inputs = [self.x, self.weight] if bias is None else [self.x, self.weight, bias]
        node = current().node(self.node.op_type, inputs, self.node.attributes)
        return Value(node, 0, FLOAT32, None)

    @property
    def _stored(self) -> Weight:
        return self.weight.node.attributes["value"]

    def _spread(self, per_channel: Array, *, is_input: bool) -> Array:
        """A number for each input or output channel, shaped to broadcast against the weight."""
        rows, _, *kernel = self._stored.shape
        if (per_channel == per_channel[0]).all():
            return per_channel[0].astype(FLOAT32)
        rows_are_inputs = self.node.op_type != "Conv"
        if is_input == rows_are_inputs:
            table = per_channel.reshape(rows, 1)
        else:
            groups = self.node.attributes.get("group", 1)
            table = per_channel.reshape(groups, -1)
            table = table if groups == 1 else table.repeat(rows // groups, axis=0)
        return table.astype(FLOAT32).reshape(*table.shape, *[1] * len(kernel))

    def _scale(self, factor: Array) -> Value:
        if (factor == 1).all():
            return self.weight
        earlier = self._stored.read
        scaled = earlier if isinstance(earlier, _Scaled) else _Scaled(self._stored, ())
        weight = Weight(FLOAT32, self._stored.shape, _Scaled(scaled.base, (*scaled.by, factor)))
        return current().weight(weight, self.weight.node.name)


@dataclass(frozen=True)
class _Scaled:
    """Reads a weight and multiplies it, when it is written."""

    base: Weight
    by: tuple[Array, ...]

    def __call__(self) -> Array:
        array = self.base.read() * self.by[0]
        for factor in self.by[1:]:
            np.multiply(array, factor, out=array)
        # Pretrained weights hold subnormal numbers, and a few can slow a product by a quarter.
        array[(array < _SMALLEST_NORMAL) & (array > -_SMALLEST_NORMAL)] = 0
        return array
