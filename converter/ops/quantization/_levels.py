"""Between real numbers and the whole-numbered levels that Paddle's quantisers hold as floats.

Levels of up to 8 bits are a DequantizeLinear of int8 with a step of 1. So weights are stored as
int8, a later dequantiser finds the integers again, and a runtime can compute on them.
"""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.graph.emit import emit_again
from paddleops.converter.graph.op_sets import CONV_AND_MATMUL, LAYOUT_OPS
from paddleops.converter.graph.pattern import source_of
from paddleops.converter.toolkit import (
    Value,
    axis_of,
    cast,
    full,
    op,
    product,
    require_equal,
    reshape,
)
from paddleops.converter.toolkit.elementary import round_ties_away
from paddleops.converter.toolkit.quantized import INT8, as_levels, change_source, is_dequantized

_ZERO = np.int8(0)
# QuantizeLinear rounds ties to even. With a step this much smaller they go away from zero.
_JUST_UNDER_ONE = 1 - 2.0**-23


def top_level(bits: int) -> int:
    require(1 <= bits <= 16, f"the bit length must be from 1 to 16, not {bits}")
    return 2 ** (bits - 1) - 1


def quantize(x: Value, scale: Value, top: int, round_type: int, axis: int | None = None) -> Value:
    """The levels of x, where `scale` is at level `top`. With an axis it has one for each channel.

    Round type 0 has ties to even and one more level below; 1 is symmetric, with ties away from 0.
    """
    require(is_float(x.dtype), f"X must have a float dtype, not {x.dtype}")
    scale = _along(cast(scale, x.dtype), x, axis)
    per_unit = top * (1 / op.Where(scale <= 1e-30, scale + 1e-6, scale))
    fits_int8 = x.dtype == FLOAT32 and top <= 127
    # Quantised twice, many numbers are ties. Only Paddle's own arithmetic breaks them as it does.
    is_on_a_grid = is_dequantized(source_of(x, LAYOUT_OPS))
    if fits_int8 and axis is None and not x.weight and not is_on_a_grid:
        clipped, step = x, 1 / per_unit
        if round_type == 1:
            is_within = top == 127 and x.node.op_type == "Relu"
            clipped, step = x if is_within else op.Clip(x, -scale, scale), step * _JUST_UNDER_ONE
        elif top < 127:
            clipped = op.Clip(x, step * (-top - 1), step * top)
        return as_levels(op.QuantizeLinear(clipped, step, _ZERO))
    if round_type == 1:
        levels = round_ties_away(per_unit * op.Min(op.Max(x, -scale), scale))
    else:
        levels = op.Min(op.Max(op.Round(per_unit * x), -top - 1), top)
    return as_levels(cast(levels, INT8)) if fits_int8 else levels


def dequantize(levels: Value, step: Value, axis: int | None = None) -> Value:
    """The levels times the step, which with an axis is one for each channel."""
    spread = _along(step, levels, axis)
    if step.dtype != FLOAT32 or (integers := _integers(levels)) is None:
        return cast(change_source(levels, _with_int8_weights), step.dtype) * spread
    if axis is None:
        return op.DequantizeLinear(integers, spread, _ZERO)
    steps = reshape(spread, [levels.shape[axis]])
    return op.DequantizeLinear(integers, steps, full(steps.shape, 0, INT8), axis=axis)


def _along(scale: Value, x: Value, axis: int | None) -> Value:
    """The scale, shaped to broadcast against x."""
    if axis is None:
        return reshape(require_equal(scale, product(scale.shape), 1, "it needs one scale"), [])
    later = x.rank - 1 - axis_of(axis, x.rank)
    message = f"it needs one scale for each index of axis {axis}"
    scale = require_equal(scale, product(scale.shape), x.shape[axis], message)
    return reshape(scale, [x.shape[axis], *[1] * later])


def _integers(levels: Value) -> Value | None:
    """The int8 tensor that has the same numbers, if one is at hand."""
    if levels.dtype == INT8:
        return levels
    if is_dequantized(levels):
        integers, step, _ = (operand for operand in levels.node.inputs if operand is not None)
        is_unit = step.rank == 0 and step.constant == 1
        return integers if integers.dtype == INT8 and is_unit else None
    if levels.dtype == FLOAT32 and (numbers := levels.constant) is not None:
        is_whole = np.array_equal(np.clip(np.rint(numbers), -128, 127), numbers)
        return cast(levels, INT8) if is_whole else None
    return None


def _with_int8_weights(x: Value) -> Value:
    """x anew, if it is the product in a frozen graph, whose weights are levels saved as floats."""
    inputs = list(x.node.inputs)
    if x.node.op_type not in CONV_AND_MATMUL or inputs[1] is None:
        return x
    if (integers := _integers(inputs[1])) is not None:
        inputs[1] = as_levels(integers)
    return emit_again(x.node, inputs, x.dims)
