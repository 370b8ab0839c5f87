"""The pass that gives a quantised graph integer kernels, whoever quantised it.

A layer that has no integer form stays float, out of reach of ONNX Runtime's own fusions: they
would round its bias, or quantise an operand that the model leaves in float.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from paddleops.converter.base.dtypes import INT32
from paddleops.converter.base.level_names import Grid, level_name
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.op_sets import CONV_AND_MATMUL, LAYOUT_OPS
from paddleops.converter.graph.pattern import ANY, one_of, pat, source_of, var
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Results, Rules, Step, rewrites
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.int8 import kernels, layers, unsigned
from paddleops.converter.passes.int8.layers import QuantizedLayer, is_depthwise, is_pointwise
from paddleops.converter.passes.int8.levels import MOVES, UINT8, Levels, barrier
from paddleops.converter.toolkit.quantized import (
    change_source,
    dequantize_by_arithmetic,
    is_dequantized,
    is_from_int8,
)

# In a model with fewer convolution weights, a level is a large share of a result, and speed
# matters least. In a larger one, Paddle's own float32 sums already put some numbers a level off.
_FEWEST_WEIGHTS_TO_ROUND = 250_000
# The share of a layer's results that rounding its bias may move by a level.
_MOST_MOVED = 0.01
_NORMAL_FORM = Rules.of(layers, unsigned)
_SUMS = one_of(("If", "MatMulInteger"), ...).where(lambda x: x.dtype == INT32)
_QUANTIZER = pat.QuantizeLinear(var.x, var.scale, var.zero.where(lambda x: x.dtype == UINT8))


def use_integer_kernels(traced: Traced, *, is_approximate: bool = False) -> Traced:
    """`is_approximate`: the levels are our own choice, so there are no results to reproduce."""
    if not any(node.op_type == "DequantizeLinear" for node in traced.nodes):
        return traced
    filters = [node.operands[1] for node in traced.nodes if node.op_type == "Conv"]
    is_large = sum(math.prod(x.static_shape or ()) for x in filters) >= _FEWEST_WEIGHTS_TO_ROUND
    most_moved = math.inf if is_approximate else _MOST_MOVED if is_large else 0
    traced = _label_levels(replay(traced, _NORMAL_FORM.apply))
    traced = replay(traced, _Requantizer(most_moved).rewrite)
    return replay(traced, _FLOAT_RESULTS.apply)


@dataclass(frozen=True)
class _Requantizer:
    """Joins each quantiser to the convolution before it."""

    most_moved: float

    def rewrite(self, step: Step) -> Results | None:
        if (found := _QUANTIZER.match(step.node)) is None:
            return None
        x, scale, zero = found["x"], found["scale"], found["zero"]
        if step.readers[x] == 1 and (levels := self._convolve(x.node, scale, zero)) is not None:
            return [levels]
        if not self._is_fused_lossily(x, scale, zero):
            return None
        return [op.QuantizeLinear(barrier(x), scale, zero)]

    def _convolve(self, node: Node, scale: Value, zero: Value) -> Value | None:
        layer = QuantizedLayer.of(node)
        if layer is None or not layer.is_conv or (x := Levels.of(layer.x)) is None:
            return None
        if node.attributes.get("group", 1) != 1 and not is_depthwise(node):
            return None  # the integer kernel for groups is three times slower than float
        x_scale, y_scale = x.scale.constant, scale.constant
        if x_scale is None or y_scale is None or x_scale == 0:
            return None
        layer = kernels.with_room_for_bias(layer, x_scale)
        bias = kernels.bias_in_steps(layer, x_scale)
        moved = np.abs((bias - np.rint(bias)) * layer.scales * x_scale / y_scale)
        # Where BatchNorm magnifies a channel, one unit of its sum may be worth several levels.
        if moved.mean() > self.most_moved or moved.max() > max(self.most_moved, 1):
            return None
        return kernels.quantized_conv(layer, x, scale, zero)

    def _is_fused_lossily(self, x: Value, *grid: Value) -> bool:
        """The optimiser merges two quantisers in a row, and looks a softmax up in a coarse table.

        Its kernels for other ops between quantisers break near ties in their own way.
        """
        node = source_of(x, (*MOVES, "Clip", "Relu")).node
        is_approximate = math.isinf(self.most_moved)
        if node.op_type in ("DequantizeLinear", "Softmax"):
            return not (is_approximate and node.inputs[1:] == grid)
        if is_approximate or node.op_type in CONV_AND_MATMUL:
            return False
        if self.most_moved and node.op_type in ("Add", "Concat", "Mul"):
            return False
        return any(map(_is_from_levels, node.operands))


def _is_from_levels(x: Value) -> bool:
    return is_dequantized(source_of(x, MOVES))


@rewrites(one_of(("Conv", "MatMul"), var.x, ...))
def integer_product(node: Node, x: Value) -> Value | None:
    layer = QuantizedLayer.of(node)
    if layer is None or (layer.is_conv and not is_pointwise(node)):
        return None
    levels = Levels.of(x)
    return None if levels is None else kernels.weighted_product(layer, levels)


@rewrites(var.x @ var.y)
def integer_product_of_activations(x: Value, y: Value) -> Value | None:
    first, second = Levels.of(x), Levels.of(y)
    return None if first is None or second is None else kernels.product_of_levels(first, second)


@rewrites(one_of(CONV_AND_MATMUL, ...), when=lambda node: any(map(_is_from_levels, node.operands)))
def keep_layer_float(node: Node) -> Value:
    def hide(x: Value) -> Value:
        if not _is_from_levels(x):
            return x
        is_weight = is_from_int8(x) and source_of(x, LAYOUT_OPS).node.operands[0].weight
        plain = change_source(x, dequantize_by_arithmetic) if is_weight else x
        return barrier(x) if plain == x else plain

    return emit_again(node, [None if x is None else hide(x) for x in node.inputs])


@rewrites(var.y(pat.Cast(_SUMS) * ANY) + var.term.where(lambda x: x.weight))
def hide_false_bias(y: Value, term: Value) -> Value | None:
    """Any constant is fused as a bias, even if it should broadcast the product."""
    is_bias = y.dims and term.shape == y.dims[-1:]
    return None if is_bias else barrier(y) + term


_FLOAT_RESULTS = Rules(
    [integer_product, integer_product_of_activations, keep_layer_float, hide_false_bias]
)


def _label_levels(traced: Traced) -> Traced:
    """Name levels after their variable, so that it can be checked though it has no tensor."""
    labels = dict(traced.labels)
    for name, x in traced.labels.items():
        if x is None or not is_dequantized(x) or (levels := Levels.of(x)) is None:
            continue
        integers, scale, zero = levels
        if scale.constant is not None and zero.constant is not None:
            labels[level_name(name, Grid(float(scale.constant), int(zero.constant)))] = integers
    return replace(traced, labels=labels)
