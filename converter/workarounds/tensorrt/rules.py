"""Other forms for the operators and dtypes that TensorRT lacks. They are slower elsewhere."""

import numpy as np

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT32, INT64, is_float, is_integer
from paddleops.converter.graph.emit import constant, emit_again, op
from paddleops.converter.graph.pattern import ANY, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.einsum import einsum_by_matmul
from paddleops.converter.toolkit.prefix_scan import shift_right
from paddleops.converter.toolkit.quantized import INT8, as_levels
from paddleops.converter.toolkit.shapes import (
    arange,
    cast,
    full,
    maximum,
    product,
    unsqueeze,
)
from paddleops.converter.toolkit.sorting import flat

_INTEGERS = var.x.where(lambda x: is_integer(x.dtype) and x.dims is not None)
_COMPUTED = var.scale.where(lambda scale: not scale.weight)


def running_sum(x: Value, axis: int, bound: int | None = None) -> Value:
    """CumSum of integers, by doubling the reach. `bound` is at least the axis's length."""
    length = x.shape[axis]
    if (bound := length if isinstance(length, int) else bound) is not None:
        for bit in range(max(bound - 1, 0).bit_length()):
            x = op.Add(x, shift_right(x, axis, 1 << bit, 0), shape=x.shape)
        return x
    places = arange(length)

    def doubled(_: Value, reach: Value, sums: Value) -> list[Value]:
        earlier = op.Gather(sums, op.Max(places - reach, 0), axis=axis)
        has_earlier = unsqueeze(places >= reach, *range(1, x.rank - axis))
        return [reach * 2, op.Where(has_earlier, sums + earlier, sums, shape=x.shape)]

    return loop(doubled, [constant(1), x], proceed=lambda reach, _: reach < length)[1]


@rewrites(pat.CumSum(_INTEGERS, var.axis.where(lambda axis: axis.weight)))
def integer_cumsum(node: Node, x: Value, axis: Value) -> Value:
    along = int(axis.node.attributes["value"].read().item()) % x.rank
    x = x.with_lod(())
    sums = running_sum(x, along)
    if node.attributes.get("reverse"):
        sums = op.ReduceSum(x, [along]) - sums + x
    return sums - x if node.attributes.get("exclusive") else sums


@rewrites(pat.NonZero(var.x.where(lambda x: x.dims)))
def non_zero_by_scatter(x: Value) -> Value:
    """Move the positions of the set elements to the front, and cut the others off."""
    is_set = flat(cast(x, BOOL))
    marks, places = cast(is_set, INT32), arange(is_set.shape[0], INT32)
    so_far, total = running_sum(marks, 0), op.ReduceSum(marks, keepdims=0)
    targets = op.Where(is_set, so_far - 1, total + places - so_far)
    moved = op.ScatterElements(places, targets, places)
    # The count is measured anew, so that only this Slice has a size that is read from data.
    positions = cast(op.Slice(moved, [0], [cast(total, INT64)], [0], shape=[None]), INT64)
    if x.rank == 1:
        return unsqueeze(positions, 0)
    strides = [maximum(product(x.shape[axis + 1 :]), 1) for axis in range(x.rank)]
    sizes = [maximum(size, 1) for size in x.shape]
    return positions // unsqueeze(constant(strides), 1) % unsqueeze(constant(sizes), 1)


@rewrites(pat.Pow(_INTEGERS, var.power.where(lambda power: power.weight and not power.rank)))
def integer_power(x: Value, power: Value) -> Value | None:
    exponent = power.node.attributes["value"].read().item()
    if exponent < 0 or exponent % 1:
        return None
    result = full(x.shape, 1, x.dtype)
    for bit in f"{int(exponent):b}":
        result = result * result * x if bit == "1" else result * result
    return result


@rewrites(
    pat.Einsum(ANY, ANY, ..., equation=var.equation),
    when=lambda node, equation: len(node.inputs) > 2 or equation != equation.lower(),
)
def long_einsum_as_matmul(node: Node, equation: str) -> Value:
    return einsum_by_matmul(node.operands, equation)


@rewrites(pat.DequantizeLinear(pat.Cast(var.x.where(lambda x: is_float(x.dtype))), ANY, var.zero))
def quantize_in_place_of_cast(node: Node, x: Value, zero: Value) -> Value | None:
    """Only a QuantizeLinear may make int8. It would round, where a Cast truncates."""
    if zero.dtype != INT8:
        return None
    levels = op.QuantizeLinear(cast(cast(x, INT32), FLOAT32), np.float32(1), np.int8(0))
    return emit_again(node, [levels, *node.inputs[1:]])


@rewrites(pat.QuantizeLinear(var.x, _COMPUTED, var.zero))
def divide_by_computed_scale(node: Node, x: Value, scale: Value, zero: Value) -> Value | None:
    """Scales must be constants. Some quantisers take theirs from each input."""
    return None if scale.rank else emit_again(node, [x / scale, cast(1, scale.dtype), zero])


@rewrites(pat.DequantizeLinear(var.levels.where(lambda x: x.dtype == INT8), _COMPUTED, ANY))
def multiply_by_computed_scale(node: Node, levels: Value, scale: Value) -> Value:
    if scale.rank:
        scale = unsqueeze(scale, *range(1, levels.rank - node.attributes["axis"] % levels.rank))
    return as_levels(levels) * scale
