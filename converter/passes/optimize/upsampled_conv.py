"""A Conv of a map that was enlarged by repeating its pixels is a ConvTranspose of the small map.

Taps that meet the same pixel are summed beforehand, so 3x3 after doubling takes 4/9 of the work.
A Conv of a Concat is the sum of its parts' Convs, which lets the enlarged parts go that way.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, Array
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import constant, op
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.optimize.plain_conv import PlainConv, derive_weight
from paddleops.converter.toolkit.checks import fail_if
from paddleops.converter.toolkit.shapes import reshape, transpose

_REPEAT: dict[str, Any] = {
    "mode": "nearest",
    "coordinate_transformation_mode": "asymmetric",
    "nearest_mode": "floor",
}
RESIZE = pat.Resize(..., **_REPEAT)
# Adding a ConvTranspose's tap to its place in the result costs about so many multiplications.
_COST_OF_PLACING = 24
# The new form must take at most this share of the work.
_LARGEST_SHARE = 0.7


class Upsampled(NamedTuple):
    x: Value
    scale: int

    @classmethod
    def of(cls, y: Value) -> "Upsampled | None":
        inputs = y.node.inputs
        if RESIZE.match(y.node) is None or len(inputs) != 3 or "axes" in y.node.attributes:
            return None
        x, scales = y.node.operands[0], y.node.operands[-1].constant
        # With other scales, a runtime's rounding decides which pixel is repeated.
        if scales is None or scales.tolist() not in ([1, 1, n, n] for n in (2, 4, 8, 16)):
            return None
        return None if x.dims is None else cls(x, int(scales[2]))


def is_gain(conv: PlainConv, channels: int, scale: int) -> bool:
    """Whether the Conv is faster on the small map, if that has so many channels."""
    fits = conv.strides == [1, 1] and all(p < conv.kernel[i % 2] for i, p in enumerate(conv.pads))
    taps = math.prod(size + scale - 1 for size in conv.kernel) / scale**2
    cost = taps * (channels + _COST_OF_PLACING)
    return fits and cost <= _LARGEST_SHARE * channels * math.prod(conv.kernel)


def convolve_upsampled(small: Upsampled, conv: PlainConv, weight: Value) -> Value:
    """The Conv's result with this weight, and with its bias."""
    (rows, columns), scale = conv.kernel, small.scale
    outputs, channels, *_ = weight.static_shape or ()
    kernel, taps = [rows + scale - 1, columns + scale - 1], rows * columns
    spread = partial(
        op.ConvTranspose,
        kernel_shape=kernel,
        strides=[scale, scale],
        pads=[conv.kernel[i % 2] - 1 - pad for i, pad in enumerate(conv.pads)],
    )
    sum_taps = partial(_sum_taps, scale=scale)
    is_two_steps_less = taps * (channels + math.prod(kernel)) < channels * math.prod(kernel)
    if not (is_two_steps_less and current().target.fast_grouped_conv_transpose):
        summed = derive_weight([channels, outputs, *kernel], sum_taps, weight)
        return spread(small.x, summed, conv.bias)
    # Each tap meets each pixel once, in a 1x1 Conv. A kernel of 0s and 1s then sums the products.
    by_tap = reshape(transpose(weight, [0, 2, 3, 1]), [outputs * taps, channels, 1, 1])
    products = op.Conv(small.x, by_tap, kernel_shape=[1, 1])
    places = sum_taps(np.eye(taps).reshape(1, taps, rows, columns)).astype(FLOAT32)
    return spread(products, np.tile(places, [outputs, 1, 1, 1]), conv.bias, group=outputs)


def _sum_taps(weight: Array, scale: int) -> Array:
    """A Conv's weight as the ConvTranspose's."""
    flipped = weight.transpose(1, 0, 2, 3)[:, :, ::-1, ::-1]
    *channels, rows, columns = flipped.shape
    summed = np.zeros((*channels, rows + scale - 1, columns + scale - 1))
    for y, x in np.ndindex(scale, scale):
        summed[:, :, y : y + rows, x : x + columns] += flipped
    return summed


def _whole(node: Node, large: Value) -> tuple[Upsampled, PlainConv] | None:
    small, conv = Upsampled.of(large), PlainConv.of(node)
    return (small, conv) if small and conv and is_gain(conv, conv.sizes[1], small.scale) else None


@rewrites(pat.Conv(var.large(RESIZE), ...), when=_whole)
def conv_of_upsampled(step: Step, node: Node, large: Value) -> Value | None:
    found = _whole(node, large)
    if found is None or step.readers[node.operands[1]] > 1:
        return None
    small, conv = found
    return convolve_upsampled(small, conv, conv.weight)


class _Parts(NamedTuple):
    conv: PlainConv
    coarse: list[Upsampled]
    fine: list[Value]
    is_coarse: Array  # for each of the Conv's input channels


def _parts(node: Node, joined: Value) -> _Parts | None:
    conv, parts = PlainConv.of(node), joined.node.operands
    coarse = [small for small in map(Upsampled.of, parts) if small]
    if conv is None or not coarse or any(x.dims is None for x in parts):
        return None
    widths = [x.shape[1] for x in parts]
    if not all(isinstance(width, int) and width for width in widths):
        return None
    if not (current().target.index_checks or all(x.static_shape for x in parts)):
        return None  # the sizes would need a check
    is_coarse = np.repeat([Upsampled.of(x) is not None for x in parts], np.array(widths))
    if not is_gain(conv, int(is_coarse.sum()), min(small.scale for small in coarse)):
        return None
    return _Parts(conv, coarse, [x for x in parts if Upsampled.of(x) is None], is_coarse)


@rewrites(pat.Conv(var.joined(pat.Concat(..., axis=1)), ...), when=_parts)
def conv_of_upsampled_parts(step: Step, node: Node, joined: Value) -> Value | None:
    parts = _parts(node, joined)
    if parts is None or step.readers[joined] > 1 or step.readers[parts.conv.weight] > 1:
        return None
    conv, scale = parts.conv, min(small.scale for small in parts.coarse)
    small = op.Concat(*(_repeat(x, own // scale) for x, own in parts.coarse), axis=1)
    weight = op.Gather(conv.weight, np.flatnonzero(parts.is_coarse), axis=1)
    if not parts.fine:
        return convolve_upsampled(Upsampled(small, scale), conv, weight)
    fine = op.Concat(*parts.fine, axis=1)
    y = convolve_upsampled(Upsampled(_require_fit(small, scale, fine), scale), conv, weight)
    weight = op.Gather(conv.weight, np.flatnonzero(~parts.is_coarse), axis=1)
    return op.Conv(fine, weight, **node.attributes) + y


def _repeat(x: Value, scale: int) -> Value:
    shape = [*x.shape[:2], *(size * scale for size in x.shape[2:])]
    scales = constant([1, 1, scale, scale], FLOAT32)
    return x if scale == 1 else op.Resize(x, None, scales, shape=shape, **_REPEAT)


def _require_fit(small: Value, scale: int, large: Value) -> Value:
    """The Concat refused sizes that differ, but an Add would broadcast a size of 1."""
    sizes = op.Shape(small) * [1, 0, scale, scale]
    differs = ~op.Equal(sizes, op.Shape(large) * [1, 0, 1, 1])
    return fail_if(small, differs, "the maps that are joined differ in size")
