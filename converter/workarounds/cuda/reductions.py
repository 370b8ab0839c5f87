"""CUDA's reductions throw on an empty axis, round integers to float32, and lose a norm's Abs.

A lowering that knows that none of this can matter emits its node pinned, and pays nothing.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import helper

from paddleops.converter.base.dtypes import BOOL, FLOAT64, INT64, is_integer
from paddleops.converter.graph.emit import emit, emit_again, op
from paddleops.converter.graph.pattern import one_of, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Dim, Node, Value
from paddleops.converter.toolkit.ragged.segments import neutral_of
from paddleops.converter.toolkit.shapes import (
    cast,
    full,
    maximum,
    minimum,
    product,
    reshape,
)
from paddleops.converter.toolkit.sizes import is_positive

_REDUCTIONS = {"ReduceMax": "max", "ReduceMin": "min", "ReduceProd": "mul"} | dict.fromkeys(
    ("ReduceL1", "ReduceL2", "ReduceMean", "ReduceSum", "ReduceSumSquare"), "add"
)
_NORMS = ("ReduceL1", "ReduceL2")
_MEASURED = pat.Gather(pat.Shape(var.source), var.axis)
_HIGHEST_RANK = 8  # of cuDNN's tensors
_EXACT_IN_FLOAT32 = 1 << 24
HALF_OF_INT64 = 1 << 31


def _known_axes(node: Node) -> list[int] | None:
    x, *given = node.operands
    if x.dims is None or (given and not given[0].weight):
        return None
    axes = given[0].weight.read().tolist() if given and given[0].weight else []
    return sorted({axis % x.rank for axis in axes}) or list(range(x.rank))


def _is_never_zero(size: Dim) -> bool:
    if isinstance(size, int) or is_positive(size):
        return is_positive(size)
    if size.node.op_type == "Mul":
        return all(map(_is_never_zero, size.node.operands))
    if not (found := _MEASURED.match(size.node)) or not found["axis"].weight:
        return False
    source, axis = found["source"].node, int(found["axis"].constant)
    if source.op_type == "Concat" and source.attributes["axis"] == axis:
        return any(x.dims and _is_never_zero(x.dims[axis]) for x in source.operands)
    return source.op_type in ("Conv", "ConvTranspose") and axis > 1


def _rounds(op_type: str, x: Value, count: Dim | None) -> bool:
    """Whether float32 may be too narrow for the result. It holds a count of a few flags."""
    is_flags = x.node.op_type == "Cast" and x.node.operands[0].dtype == BOOL
    is_few = op_type != "ReduceSum" or (isinstance(count, int) and count <= _EXACT_IN_FLOAT32)
    return is_integer(x.dtype) and not (is_flags and is_few)


def _static_count(node: Node) -> int | None:
    """How many elements make each result, if that is known."""
    if (axes := _known_axes(node)) is None:
        return None
    sizes = [node.operands[0].shape[axis] for axis in axes]
    count = product(sizes) if all(isinstance(size, int) for size in sizes) else None
    return count if isinstance(count, int) else None


def _is_at_risk(node: Node, x: Value) -> bool:
    count = _static_count(node)
    return not count or (count == 1 and node.op_type in _NORMS) or _rounds(node.op_type, x, count)


@rewrites(one_of(_REDUCTIONS, var.x, ...), when=_is_at_risk)
def reduce_safely(node: Node, x: Value) -> Value:
    op_type, axes = node.op_type, _known_axes(node)
    given = node.operands[1] if len(node.operands) > 1 else None
    keepdims = node.attributes.get("keepdims", 1)
    neutral = neutral_of(x, _REDUCTIONS[op_type])
    if axes is not None and all(_is_never_zero(x.shape[axis]) for axis in axes):
        return _reduce(op_type, x, given, keepdims)
    takes_all = given is None or (axes is not None and len(axes) == x.rank)
    if takes_all and (op_type != "ReduceMean" or x.dims is None):
        return _reduce_all(op_type, x, keepdims, neutral)
    if axes is not None and x.rank < _HIGHEST_RANK:
        return _reduce_unless_empty(op_type, x, axes, keepdims, neutral)
    return _reduce(op_type, _padded(x, given if axes is None else axes, neutral), given, keepdims)


def _narrows(x: Value, whole: Value, to: int) -> bool:
    narrow = helper.tensor_dtype_to_np_dtype(to)
    return (x.dtype, whole.dtype) == (FLOAT64, INT64) and is_integer(narrow) and narrow.itemsize < 8


@rewrites(pat.Cast(var.whole(pat.Cast(var.x)), to=var.to), when=_narrows)
def keep_wrapping_cast(node: Node, whole: Value) -> Value:
    """A total from float64 must wrap round, which it does not once the two Casts are merged."""
    return emit_again(node, [op.Neg(-whole)])


def _reduce_all(op_type: str, x: Value, keepdims: int, neutral: float) -> Value:
    elements = x if x.dims is not None and x.rank == 1 else op.Reshape(x, [-1])
    extended = op.Concat(elements, np.array([neutral], x.dtype), axis=0)
    if not keepdims or elements is x:
        return _reduce(op_type, extended, None, keepdims)
    ones = op.Shape(x) * 0 + 1 if x.dims is None else [1] * x.rank
    return op.Reshape(_reduce(op_type, extended, None, 0), ones)


def _reduce_unless_empty(
    op_type: str, x: Value, axes: Sequence[int], keepdims: int, neutral: float
) -> Value:
    """Without a copy of x: a new first axis has size 0 in place of any empty one that is reduced.

    That leaves one result or none. The neutral result is put after it, and the first is taken.
    """
    doubtful = [axis for axis in axes if not _is_never_zero(x.shape[axis])]
    sizes = [maximum(size, 1) if axis in doubtful else size for axis, size in enumerate(x.shape)]
    any_elements = minimum(product(x.shape[axis] for axis in doubtful), 1)
    shifted = [axis + 1 for axis in axes]
    found = _reduce(op_type, reshape(x, [any_elements, *sizes]), shifted, keepdims)
    shape = [1 if i in axes else size for i, size in enumerate(sizes) if keepdims or i not in axes]
    both = op.Concat(found, full([1, *shape], neutral, x.dtype), axis=0)
    return op.Gather(both, 0, shape=shape)


def _padded(x: Value, axes: Any, neutral: float) -> Value:
    """x with one neutral element on each of the axes that is empty."""
    sizes = op.Shape(x)
    added = cast(op.Equal(op.Gather(sizes, axes), 0), INT64)
    pads = op.Concat(sizes * 0, op.ScatterElements(sizes * 0, axes, added), axis=0)
    return op.Pad(x, pads, np.array(neutral, x.dtype))


def _reduce(op_type: str, x: Value, axes: Any, keepdims: int) -> Value:
    """A reduction over axes that are not empty."""
    is_extreme = op_type in ("ReduceMax", "ReduceMin")
    if _rounds(op_type, x, None):
        if is_extreme and x.dtype == INT64:
            return _extreme_of_int64(op_type, x, axes, keepdims)
        # The CPU provider also adds and multiplies integers as doubles.
        return cast(_reduce(op_type, cast(x, FLOAT64), axes, keepdims), x.dtype)
    (y,) = emit(op_type, [x, axes], {"keepdims": keepdims}, pinned=True)
    # The norm of a single element is a plain copy of it.
    return op.Abs(y) if op_type in _NORMS else y


def _extreme_of_int64(op_type: str, x: Value, axes: Any, keepdims: int) -> Value:
    """Float64 holds each half exactly. The low halves decide among those with the extreme high."""
    is_max = op_type == "ReduceMax"
    if x.dims is not None and x.rank == 1:
        first, _ = emit("TopK", [x, [1]], {"largest": int(is_max)}, shapes=[[1], [1]], pinned=True)
        return first if keepdims else reshape(first, [])
    high, low = halves_of(x)
    is_rival = op.Equal(high, _reduce(op_type, high, axes, 1))
    low = op.Where(is_rival, low, -HALF_OF_INT64 if is_max else HALF_OF_INT64)
    return from_halves(*(_reduce(op_type, half, axes, keepdims) for half in (high, low)))


def halves_of(x: Value) -> tuple[Value, Value]:
    """An int64 tensor as two of float64, which order it when they are compared in turn."""
    high = x / HALF_OF_INT64
    return cast(high, FLOAT64), cast(x - high * HALF_OF_INT64, FLOAT64)


def from_halves(high: Value, low: Value) -> Value:
    return cast(high, INT64) * HALF_OF_INT64 + cast(low, INT64)
