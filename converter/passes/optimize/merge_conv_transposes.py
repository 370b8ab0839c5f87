"""Two ConvTransposes whose windows do not overlap become 1x1 Convs and one DepthToSpace.

Each pixel then keeps its block in its channels until the end, and the wide map in between is never
spread out. One ConvTranspose alone is slower that way.
"""

from collections.abc import Callable

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.pattern import ANY, one_of, pat, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.optimize.plain_conv import PlainConv, derive_weight

_ACTIVATIONS = ("HardSwish", "LeakyRelu", "Relu", "Sigmoid", "Tanh")
_MIDDLE = var.activated(one_of(_ACTIVATIONS, var.middle(pat.ConvTranspose(ANY, ...))))
# The second Conv's weight is mostly zeros. With more channels, they cost more than is saved.
_MOST_CHANNELS = 32


def _pair(node: Node, middle: Value) -> tuple[PlainConv, PlainConv] | None:
    first, second = (PlainConv.of(each, "ConvTranspose") for each in (middle.node, node))
    if first is None or second is None or not (_is_tiling(first) and _is_tiling(second)):
        return None
    channels = second.sizes[1] * (first.strides[0] * second.strides[0]) ** 2
    return (first, second) if channels <= _MOST_CHANNELS else None


def _is_tiling(conv: PlainConv) -> bool:
    return conv.kernel == conv.strides == conv.strides[::-1] != [1, 1] and not any(conv.pads)


@rewrites(pat.ConvTranspose(_MIDDLE, ...), when=_pair)
def merge_conv_transposes(step: Step, node: Node, middle: Value, activated: Value) -> Value | None:
    pair = _pair(node, middle)
    if pair is None or step.readers[middle] > 1 or step.readers[activated] > 1:
        return None
    first, second = pair
    coarse, block = first.strides[0], first.strides[0] * second.strides[0]

    def by_place(weight: Array) -> Array:
        """Rows in DepthToSpace's order: a block's row, its column, and then the channel."""
        return weight.transpose(2, 3, 1, 0)

    def within_place(weight: Array) -> Array:
        same = np.eye(coarse)
        return np.einsum("yi,xj,covu->yvxuoijc", same, same, weight)

    y = _pointwise(first.x, first.sizes[0], first, coarse, by_place)
    y = emit_again(activated.node, [y])
    y = _pointwise(y, second.sizes[0] * coarse**2, second, block, within_place)
    return op.DepthToSpace(y, blocksize=block)


def _pointwise(
    x: Value, channels: int, conv: PlainConv, block: int, arrange: Callable[[Array], Array]
) -> Value:
    weight = derive_weight([conv.sizes[1] * block**2, channels, 1, 1], arrange, conv.weight)
    bias = None if conv.bias is None else op.Tile(conv.bias, [block**2])
    return op.Conv(x, weight, bias, kernel_shape=[1, 1])
