"""Faults of OpenVINO 2026 in single operators."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT32, INT64, is_float, is_integer
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import as_dim, constant, emit_again, op
from paddleops.converter.graph.op_sets import LAYOUT_OPS
from paddleops.converter.graph.pattern import ANY, is_number, one_of, pat, source_of, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.gauss_jordan import determinant
from paddleops.converter.toolkit.shapes import arange, cast

_EXACT_IN_FLOAT32 = 1 << 24
_AVERAGING_OPS = ("AveragePool", "GlobalAveragePool", "ReduceMean", "Resize")
_PASS_LEVELS_ON = (*LAYOUT_OPS, "Clip", "Concat", "MaxPool", "Pad", "Relu", "Slice", "Split")


@rewrites(pat.Det(var.x))
def det_by_elimination(x: Value) -> Value:
    """It has no Det."""
    return determinant(x)


@rewrites(
    one_of(["RandomUniformLike", "RandomNormalLike"], var.x), when=lambda x: x.dtype == FLOAT64
)
def draw_in_float32(node: Node, x: Value) -> Value:
    """It cannot load a draw in float64."""
    return cast(emit_again(node, [cast(x, FLOAT32)], x.dims), FLOAT64)


@rewrites(pat.GatherElements(var.x, var.index))
def gather_from_equal_shape(node: Node, x: Value, index: Value) -> Value | None:
    """Across its axis, GatherElements needs the data to be no larger than the indices."""
    cut, along = x, node.attributes.get("axis", 0) % x.rank
    for axis, size in enumerate(index.shape):
        if axis != along and size != x.shape[axis]:
            cut = op.Gather(cut, arange(size), axis=axis)  # it would drop a Slice
    return None if cut == x else emit_again(node, [cut, index])


@rewrites(pat.ConvTranspose(var.x, var.kernel, ...), when=lambda kernel: kernel.weight)
def own_kernel(node: Node, step: Step, x: Value, kernel: Value) -> Value | None:
    """It takes the weights that it has packed for a Conv, if they are the same tensor."""
    if step.readers[kernel] < 2 or kernel.weight is None:
        return None
    return emit_again(node, [x, current().weight(kernel.weight, "kernel"), *node.inputs[2:]])


@rewrites(pat.CumSum(var.x, var.axis), when=lambda x, axis: x.weight and axis.weight)
def fold_cumsum(node: Node, x: Value, axis: Value) -> Value | None:
    """It does not fold a CumSum, and cannot then allocate a constant whose size that decides."""
    if any(node.attributes.values()):
        return None
    return constant(np.cumsum(np.asarray(x.constant), as_dim(axis), x.dtype))


@rewrites(one_of(["ReduceMax", "ReduceMin"], var.x.where(lambda x: is_float(x.dtype)), ...))
def reduce_to_infinity(node: Node, x: Value) -> Value:
    """ReduceMax starts from the lowest finite number, and so never gives -inf. ReduceMin alike."""
    neutral = -np.inf if node.op_type == "ReduceMax" else np.inf
    others = cast(~op.Equal(x, neutral), FLOAT32)
    has_others = op.ReduceMax(others, *node.inputs[1:], **node.attributes) > 0
    return op.Where(has_others, emit_again(node, node.inputs), neutral)


def _has_large_integers(x: Value) -> bool:
    numbers = x.constant if is_integer(x.dtype) else None
    return numbers is not None and bool((np.abs(numbers.astype(float)) > _EXACT_IN_FLOAT32).any())


@rewrites(
    pat.Where(var.condition, var.x, var.y),
    when=lambda x, y: _has_large_integers(x) or _has_large_integers(y),
)
def select_exactly(condition: Value, x: Value, y: Value) -> Value:
    """After a comparison of floats it selects in float32, where the largest int32 overflows."""
    chosen = cast(condition, x.dtype)
    return _in_32_bits(x) * chosen + _in_32_bits(y) * (1 - chosen)


def _in_32_bits(x: Value) -> Value:
    """As it reads a constant. The dtype's own limits, which stand for infinities, stay such."""
    if (numbers := x.constant) is None or x.dtype != INT64:
        return x
    wide, narrow = np.iinfo(INT64), np.iinfo(INT32)
    numbers = np.where(numbers == wide.max, narrow.max, numbers)
    return constant(np.where(numbers == wide.min, narrow.min, numbers))


def _is_integer_data(x: Value) -> bool:
    """Sizes, which are single numbers, are taken to be below 2^24."""
    return is_integer(x.dtype) and x.dtype.itemsize >= INT32.itemsize and x.dims != ()


@rewrites(one_of(["Div", "Mod"], var.x.where(_is_integer_data), var.y))
def divide_exactly(node: Node, x: Value, y: Value) -> Value:
    """It divides integers in float32. Products are exact, so the remainder shows the error."""
    quotient = x / y
    quotient += (x - quotient * y) / y
    floors = node.op_type == "Mod" and not node.attributes.get("fmod")
    # The quotient is now at most 1 off. The remainder must have this sign, and be less than y.
    sign = _sign(y if floors else x)
    rest = (x - quotient * y) * sign
    excess = cast(rest >= y * _sign(y), x.dtype) - cast(rest < 0, x.dtype)
    quotient += excess * sign * _sign(y)
    return quotient if node.op_type == "Div" else x - quotient * y


def _sign(x: Value) -> Value:
    return 1 - 2 * cast(x < 0, x.dtype)


@rewrites(
    var.weights(pat.Softmax(ANY)) @ var.values,
    when=lambda weights: weights.dims and isinstance(weights.dims[-1], Value),
)
def unfused_attention(weights: Value, values: Value) -> Value:
    """Its fused attention can go wrong when a varying count of keys equals a head's size."""
    return op.Max(weights, np.finfo(weights.dtype).min) @ values


@rewrites(
    pat.DequantizeLinear(pat.QuantizeLinear(var.x, var.inner, var.zero), var.outer, var.zero),
    when=lambda inner, outer, zero: inner.dims == outer.dims == () and is_number(zero, 0),
)
def round_in_float(x: Value, inner: Value, outer: Value, zero: Value) -> Value:
    """It merges the two into a node that rounds halves in another way."""
    limits = np.iinfo(zero.dtype)
    return op.Clip(op.Round(x / inner), limits.min, limits.max) * outer


def _is_dequantized(x: Value) -> bool:
    return source_of(x, _PASS_LEVELS_ON).node.op_type == "DequantizeLinear"


@rewrites(one_of(_AVERAGING_OPS, var.x.where(_is_dequantized), ...))
def average_unrounded(node: Node, x: Value) -> Value:
    """It moves a dequantiser past a pool or a resize, whose results it then rounds."""
    return emit_again(node, [op.Max(x, np.finfo(x.dtype).min), *node.inputs[1:]])
