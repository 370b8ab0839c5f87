"""ONNX's integer operators, in forms that are right on any processor, and fast in ONNX Runtime."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT32, Array
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.int8.layers import QuantizedLayer, is_depthwise
from paddleops.converter.passes.int8.levels import UINT8, Levels
from paddleops.converter.program.ir import Weight
from paddleops.converter.toolkit.control.flow import branch
from paddleops.converter.toolkit.quantized import INT8, largest_level, to_float_on_loading
from paddleops.converter.toolkit.shapes import cast, move_axis

# Without VNNI, x86 kernels add each two products of uint8 and int8 in a saturating int16.
_LARGEST_PAIR = 2**15 - 1
# This leaves half of int32's range to the sum of products.
_LARGEST_BIAS = 2.0**30
_END = np.iinfo(np.int64).max


def bias_in_steps(layer: QuantizedLayer, x_scale: Array) -> Array:
    """The bias, in units of the integer sum. A channel with a scale of 0 may have no such form."""
    with np.errstate(all="ignore"):
        return np.where(layer.bias == 0, 0, layer.bias / (layer.scales * x_scale))


def with_room_for_bias(layer: QuantizedLayer, x_scale: Array) -> QuantizedLayer:
    """Raise the scale of each channel whose bias would overflow, and lower its weights to match.

    BatchNorm has all but switched such a channel off.
    """
    least = np.abs(layer.bias / x_scale) / _LARGEST_BIAS
    is_small = np.abs(layer.scales) < least
    if not is_small.any():
        return layer
    scales = np.where(is_small, least, layer.scales)
    shares = np.divide(layer.scales, scales, out=np.ones_like(scales), where=is_small)
    stored = layer.weight.node.attributes["value"]

    def read() -> Array:
        return np.rint(stored.read().T * shares).T.astype(INT8)

    weight = current().weight(Weight(INT8, stored.shape, read), layer.weight.node.name)
    return replace(layer, weight=weight, scales=scales)


def quantized_conv(layer: QuantizedLayer, x: Levels, y_scale: Value, y_zero: Value) -> Value:
    """From levels to levels, with the bias rounded to a whole number of the sum's units."""
    assert x.scale.constant is not None
    bias = np.rint(bias_in_steps(layer, x.scale.constant)).astype(INT32)
    scales = cast(layer.scales, FLOAT32)

    def convolve(weight: Value, zero: Array) -> Value:
        weights = weight, scales, np.full(len(bias), zero)
        results = y_scale, y_zero, bias if bias.any() else None
        return op.QLinearConv(*x, *weights, *results, **layer.node.attributes)

    if is_depthwise(layer.node):  # its kernels widen each product
        return convolve(layer.weight, np.zeros((), INT8))
    return _without_saturation(convolve, x, layer.weight)


def weighted_product(layer: QuantizedLayer, x: Levels) -> Value:
    """A MatMul or a pointwise Conv, from levels to floats. The bias is not rounded."""
    if not layer.is_conv:
        return _product(x, layer.weight, layer.scales) + layer.bias.astype(FLOAT32)
    # ONNX Runtime keeps levels with their channels last, so these Transposes cancel.
    pixels = move_axis(x.integers, 1, -1)
    strides = list(layer.node.attributes.get("strides", ()))
    if any(stride != 1 for stride in strides):
        count = len(strides)
        pixels = op.Slice(pixels, [0] * count, [_END] * count, list(range(1, count + 1)), strides)
    matrix = op.Transpose(op.Reshape(layer.weight, layer.weight.shape[:2]), perm=[1, 0])
    y = _product(x._replace(integers=pixels), matrix, layer.scales)
    return move_axis(y + layer.bias.astype(FLOAT32), -1, 1)


def product_of_levels(x: Levels, y: Levels) -> Value:
    """Two uint8 operands never saturate."""
    return _scale_sums(op.MatMulInteger(x.integers, y.integers, x.zero, y.zero), x.scale, y.scale)


def _product(x: Levels, matrix: Value, scales: Array) -> Value:
    def multiply(weight: Value, zero: Array) -> Value:
        return op.MatMulInteger(x.integers, weight, x.zero, zero)

    return _scale_sums(_without_saturation(multiply, x, matrix), x.scale, cast(scales, FLOAT32))


def _scale_sums(sums: Value, x_scale: Value, y_scale: Value) -> Value:
    """In the pattern that ONNX Runtime makes one kernel of, with the product and its bias."""
    if x_scale.weight:
        # The pattern needs a Mul of the two scales, and a DequantizeLinear is never folded.
        x_scale = op.DequantizeLinear(np.uint8(1), x_scale, np.uint8(0))
    return cast(sums, FLOAT32) * op.Mul(x_scale, y_scale)


def _without_saturation(kernel: Callable[[Value, Array], Value], x: Levels, weight: Value) -> Value:
    """The kernel on int8 weights, which is the fast form, or on uint8 where that one is wrong."""

    def signed() -> list[Value]:
        return [kernel(weight, np.zeros((), INT8))]

    def unsigned() -> list[Value]:
        return [kernel(cast(to_float_on_loading(weight) + 128, UINT8), np.array(128, UINT8))]

    if 2 * x.highest * largest_level(weight) <= _LARGEST_PAIR:
        return signed()[0]
    return branch(_sums_are_exact(), signed, unsigned)[0]


def _sums_are_exact() -> Value:
    """A test of the processor. ONNX Runtime runs it as it loads the model, and keeps one branch."""
    sums = op.MatMulInteger(np.full((4, 4), 255, UINT8), np.full((4, 4), 127, INT8))
    return op.Equal(op.ReduceMin(sums, keepdims=0), 4 * 255 * 127)
