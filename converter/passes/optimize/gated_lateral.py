"""A feature pyramid's `conv(gate * widen(x) + upsample(top))` is computed without the wide map.

`widen` is a 1x1 Conv to many more channels, and the gate has a number for each of them. All is
linear once the gate is known, so the sum's Conv is one of `top` on the small map, plus one straight
from x's few channels, in a Scan, since each image has its own weights.
"""

import math
from typing import NamedTuple

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.pattern import ANY, pat, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.optimize import upsampled_conv
from paddleops.converter.passes.optimize.plain_conv import PlainConv, derive_weight
from paddleops.converter.passes.optimize.upsampled_conv import Upsampled
from paddleops.converter.toolkit.control.scan import scan
from paddleops.converter.toolkit.shapes import reshape, slice_axis, squeeze, unsqueeze
from paddleops.converter.workarounds.ort_empty_tensors import pad_empty

# x must have at most this share of the wide map's channels.
_LARGEST_SHARE = 1 / 4
# Reading more weights than this for a single pixel can cost more than pooling the wide map.
_MOST_WEIGHTS = 1 << 12
_WIDE = var.wide(pat.Conv(ANY, ANY))
_SUM = var.total(_WIDE * var.gate + var.large(upsampled_conv.RESIZE))


def _widening(wide: Value) -> PlainConv | None:
    conv = PlainConv.of(wide.node)
    if conv is None or not conv.is_pointwise or math.prod(conv.sizes) > _MOST_WEIGHTS:
        return None
    return conv if conv.sizes[1] <= conv.sizes[0] * _LARGEST_SHARE else None


@rewrites(pat.GlobalAveragePool(_WIDE), when=_widening)
def pool_before_widening(wide: Value) -> Value:
    """So the gate does not need the wide map either."""
    x, weight = wide.node.operands
    return emit_again(wide.node, [op.GlobalAveragePool(x), weight])


class _Level(NamedTuple):
    conv: PlainConv
    widen: PlainConv
    top: Upsampled


def _level(node: Node, wide: Value, gate: Value, large: Value) -> _Level | None:
    conv, widen, top = PlainConv.of(node), _widening(wide), Upsampled.of(large)
    if conv is None or widen is None or top is None or gate.dims is None:
        return None
    if not current().target.cheap_control_flow:
        return None
    channels = conv.sizes[1]
    if gate.shape[1:] != (channels, 1, 1) or not channels == widen.sizes[0] == top.x.shape[1]:
        return None
    is_same_size = conv.pads == [size // 2 for size in conv.kernel] * 2
    if not is_same_size or not all(size % 2 for size in conv.kernel):
        return None
    is_gain = upsampled_conv.is_gain(conv, channels, top.scale)
    return _Level(conv, widen, top) if is_gain and gate.shape[0] == widen.x.shape[0] else None


@rewrites(pat.Conv(_SUM, ...), when=_level)
def conv_of_gated_lateral(
    step: Step, node: Node, total: Value, wide: Value, gate: Value, large: Value
) -> Value | None:
    level = _level(node, wide, gate, large)
    if level is None or step.readers[total] > 1 or step.readers[level.conv.weight] > 1:
        return None
    conv, widen, top = level
    kernel = [conv.sizes[0], widen.sizes[1], *conv.kernel]

    def compose(outer: Array, inner: Array) -> Array:
        return np.einsum("ocyx,ci->coiyx", outer, inner[:, :, 0, 0])

    table = derive_weight([conv.sizes[1], math.prod(kernel)], compose, conv.weight, widen.weight)
    weights = op.Flatten(gate, axis=1) @ table
    # The sum would have broadcast a single row or column, and that must come before the padding.
    pixels = [size * top.scale for size in top.x.shape[2:]]
    x = op.Expand(widen.x, pixels, shape=[*widen.x.shape[:2], *pixels])

    def convolve(image: Value, weight: Value) -> list[Value]:
        y = op.Conv(unsqueeze(image, 0), reshape(weight, kernel), **node.attributes)
        return [squeeze(y, 0)]

    # A Scan needs at least one step.
    lateral = scan(convolve, [pad_empty(x, 0), pad_empty(weights, 0)], [])
    lateral = slice_axis(lateral, 0, x.shape[0])
    return lateral + upsampled_conv.convolve_upsampled(top, conv, conv.weight)
