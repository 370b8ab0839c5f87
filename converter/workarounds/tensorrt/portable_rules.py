"""Forms that TensorRT needs, and that cost other runtimes nothing."""

import numpy as np

from paddleops.converter.base.dtypes import BOOL, INT32, is_integer
from paddleops.converter.graph.emit import constant, emit_again, op
from paddleops.converter.graph.pattern import one_of, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.quantized import INT8
from paddleops.converter.toolkit.shapes import (
    cast,
)
from paddleops.converter.toolkit.sorting import flat, true_positions

_INTEGERS = var.x.where(lambda x: is_integer(x.dtype))
_FLAGS = var.x.where(lambda x: x.dtype == BOOL)


@rewrites(pat.Compress(var.x, var.keep))
def compress_by_gather(node: Node, x: Value, keep: Value) -> Value:
    axis = node.attributes.get("axis")
    return op.Gather(flat(x) if axis is None else x, true_positions(keep), axis=axis)


@rewrites(pat.Clip(_INTEGERS, ...))
def integer_clip(node: Node, x: Value) -> Value:
    for limit, bound in zip((op.Max, op.Min), node.inputs[1:], strict=False):
        x = x if bound is None else limit(x, bound)
    return x


@rewrites(pat.Equal(_FLAGS, var.y))
def equal_flags(x: Value, y: Value) -> Value:
    return ~op.Xor(x, y)


@rewrites(one_of(["Pad", "ScatterElements", "ScatterND"], _FLAGS, ...))
def flags_as_integers(node: Node) -> Value:
    inputs = [cast(x, INT32) if x is not None and x.dtype == BOOL else x for x in node.inputs]
    return cast(emit_again(node, inputs), BOOL)


@rewrites(one_of(["ScatterND"], ..., reduction="none"))
def scatter_without_attribute(node: Node) -> Value:
    """The parser refuses the attribute, even with its default."""
    return op.ScatterND(*node.inputs)


@rewrites(
    pat.DequantizeLinear(var.levels, var.scale, var.zero),
    when=lambda levels, scale: levels.weight and scale.weight and (scale.constant <= 0).any(),
)
def positive_scales(node: Node, levels: Value, scale: Value, zero: Value) -> Value:
    """A dead channel has the scale 0, and a folded batch norm may make one negative."""
    integers, steps = (x.node.attributes["value"].read() for x in (levels, scale))
    later = levels.rank - 1 - node.attributes.get("axis", 1) % levels.rank if scale.rank else 0
    spread = steps.reshape(steps.shape + (1,) * later)
    signed = integers * np.sign(spread)
    if signed.max(initial=0) > np.iinfo(INT8).max:
        return constant(integers * spread, scale.dtype)
    steps = np.where(steps == 0, 1, np.abs(steps)).astype(scale.dtype)
    return emit_again(node, [constant(signed, INT8), constant(steps), zero])
