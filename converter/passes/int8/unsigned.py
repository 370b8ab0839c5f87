"""Make each quantiser of activations one of uint8, as early in the graph as gives equal levels.

Rounding keeps order, so a quantiser may go before a Relu, a Clip or a MaxPool. It then often
stands right after a convolution, and the two can become one kernel.
"""

import math
from collections.abc import Mapping

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.pattern import ANY, pat, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.int8.levels import UINT8, clip_levels, on_levels
from paddleops.converter.toolkit.quantized import INT8, is_dequantized
from paddleops.converter.toolkit.shapes import cast

_MIDDLE = 128
_SCALAR = var.scale.where(lambda x: x.dims == () and x.dtype == FLOAT32)


def _is_signed_activation(x: Value) -> bool:
    return x.dtype == INT8 and not x.weight


@rewrites(pat.DequantizeLinear(var.integers.where(_is_signed_activation), _SCALAR, 0))
def unsigned_levels(step: Step, integers: Value, scale: Value) -> Value:
    found = pat.QuantizeLinear(var.x, _SCALAR, ANY).match(integers.node)
    if found is None:  # they were rounded by arithmetic, or are the model's input
        x, own_scale = cast(integers, FLOAT32), cast(1, FLOAT32)
    else:
        x, own_scale = found["x"], found["scale"]
    low, high = _bounds(x, own_scale, -128, 127)
    # With 7 bits, no sum of two products can saturate a 16-bit lane.
    zero = 0 if low >= 0 else _MIDDLE
    levels = _quantize(x, own_scale, zero, low + zero, high + zero, step.readers)
    return op.DequantizeLinear(levels, scale, np.uint8(zero))


@rewrites(pat.QuantizeLinear(var.x, _SCALAR, var.zero.where(lambda x: x.dtype == UINT8)))
def quantize_early(step: Step, x: Value, scale: Value, zero: Value) -> Value | None:
    if zero.constant is None:
        return None
    middle = int(zero.constant)
    low, high = _bounds(x, scale, -middle, 255 - middle)
    return _quantize(x, scale, middle, low + middle, high + middle, step.readers)


def _limits(node: Node, scale: Value) -> tuple[float, float] | None:
    """The levels to which a node confines its operand, if it may come after the quantiser."""
    if node.pinned or node.domain or node.output_count > 1:
        return None
    if scale.constant is None or not scale.constant > 0:
        return None
    if node.op_type in ("MaxPool", "Relu"):
        return (0 if node.op_type == "Relu" else -math.inf), math.inf
    if node.op_type != "Clip" or len(node.operands) != 3:
        return None
    low, high = (bound.constant for bound in node.operands[1:])
    if low is None or high is None or not low <= 0 <= high:
        return None
    with np.errstate(over="ignore"):
        return float(np.rint(low / scale.constant)), float(np.rint(high / scale.constant))


def _bounds(x: Value, scale: Value, low: float, high: float) -> tuple[int, int]:
    """The least and the greatest level of x."""
    while limits := _limits(x.node, scale):
        low, high, x = max(low, limits[0]), min(high, limits[1]), x.node.operands[0]
    if x.node.op_type == "Relu":  # whatever the scale is
        low = max(low, 0)
    return int(low), int(high)


def _quantize(
    x: Value, scale: Value, zero: int, low: int, high: int, readers: Mapping[Value, int]
) -> Value:
    pools: list[Node] = []
    while readers[x] <= 1 and _limits(x.node, scale):
        if x.node.op_type == "MaxPool":
            pools.append(x.node)
        x = x.node.operands[0]
    grid = [scale, cast(zero, UINT8)]
    is_on_grid = is_dequantized(x) and x.node.operands[1:] == grid
    levels = x.node.operands[0] if is_on_grid else op.QuantizeLinear(x, *grid)
    levels = clip_levels(levels, low, high)
    for pool in reversed(pools):
        levels = on_levels("MaxPool", levels, **pool.attributes)
    return levels


@rewrites(pat.Shape(pat.DequantizeLinear(var.integers, ...)))
def shape_of_levels(node: Node, integers: Value) -> Value:
    """Or else the whole tensor would be dequantised, just to be measured."""
    return emit_again(node, [integers])
