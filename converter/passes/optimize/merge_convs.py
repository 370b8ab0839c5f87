"""A 1x1 Conv goes into the Conv right before it, where one takes less work than the two."""

import math

import numpy as np

from paddleops.converter.graph.emit import emit_again
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.optimize.plain_conv import PlainConv, derive_weight


def _pair(node: Node, middle: Value) -> tuple[PlainConv, PlainConv] | None:
    first, second = PlainConv.of(middle.node), PlainConv.of(node)
    if first is None or second is None or not second.is_pointwise:
        return None
    # A weight is one multiplication for each pixel, so the work is the count of weights.
    merged = second.sizes[0] * math.prod(first.sizes[1:])
    is_gain = merged < math.prod(first.sizes) + math.prod(second.sizes)
    return (first, second) if is_gain and first.sizes[0] == second.sizes[1] else None


@rewrites(pat.Conv(var.middle(pat.Conv(...)), ...), when=_pair)
def merge_convs(step: Step, node: Node, middle: Value) -> Value | None:
    pair = _pair(node, middle)
    if pair is None or any(step.readers[x] > 1 for x in (middle, *(c.weight for c in pair))):
        return None
    first, second = pair
    outputs = second.sizes[0]

    def mix(mixing: np.ndarray, mixed: np.ndarray) -> np.ndarray:
        return np.tensordot(mixing[:, :, 0, 0], mixed, 1)

    weight = derive_weight([outputs, *first.sizes[1:]], mix, second.weight, first.weight)
    bias = second.bias
    if first.bias is not None:
        carried = derive_weight([outputs], mix, second.weight, first.bias)
        bias = carried if bias is None else carried + bias
    return emit_again(first.node, [first.x, weight, bias])
