"""Checks on indices that come from the data.

CUDA's Gather gives 0 for a bad index and its scatters skip one, so the model must check them.
"""

from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import as_dim
from paddleops.converter.graph.op_sets import LAYOUT_OPS
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.toolkit import Dim, Value, cast, constant, emit, fail_if, op, reshape
from paddleops.converter.toolkit.checks import emit_check

# Each element of the result of these is an element of the first input.
_SELECT_ELEMENTS = (*LAYOUT_OPS, "Cast", "Expand", "Gather", "Slice", "Tile")
_ARANGE = pat.Range(0, var.end.where(lambda end: end.dtype == INT64), 1)


def require_indices(index: Value) -> None:
    require(index.dtype in (INT32, INT64), f"indices must be int32 or int64, not {index.dtype}")


def gather_in_range(
    op_type: str, x: Value, index: Value, axis: int, message: str, *, negative: bool = False
) -> Value:
    """A Gather or GatherElements that stops with the message at an index out of range."""
    size = x.shape[axis]
    shape = index.shape if op_type == "GatherElements" else None
    if current().target.index_checks or index.weight or is_below(index, size):
        index = check_range(index, size, message, negative=negative)
        return emit(op_type, [x, index], {"axis": axis}, shapes=[shape])[0]
    # The node itself fails, and its name gives the cause.
    if not negative:
        index = op.Where(index < 0, cast(size, index.dtype), index)
    return emit_check(op_type, [x, index], message, shape, axis=axis)


def check_on_axis(index: Value, size: Dim, negative: bool) -> Value:
    """The index, once it is known to lie on an axis. If `negative`, it may count from the end."""
    return check_range(index, size, range_message(negative), negative=negative)


def range_message(negative: bool) -> str:
    return "an index is out of range" if negative else "an index is negative or out of range"


def check_range(index: Value, size: Dim, message: str, *, negative: bool = False) -> Value:
    """The index, once each element is known to be below `size`, and not below 0 or `-size`."""
    if 0 in index.shape or is_below(index, size):
        return index
    if (numbers := index.constant) is not None:
        lowest, highest = int(numbers.min()), int(numbers.max())
        if lowest < 0 and not negative:
            return fail_if(index, True, message)
        return fail_index_if(index, size <= max(highest, -lowest - 1), message)
    end = cast(size, index.dtype)
    strays = index - op.Clip(index, -end if negative else 0, end - 1)
    return _fail_if_positive(index, op.ReduceSum(op.Abs(strays), keepdims=0), message)


def fail_index_if(index: Value, failed: Any, message: str) -> Value:
    """`fail_if` for integers, after which a runtime still knows their shape."""
    failed = constant(failed)
    if failed.weight:
        return fail_if(index, failed, message)
    count = op.ReduceSum(cast(failed, FLOAT32), keepdims=0) if failed.rank else failed
    return _fail_if_positive(index, cast(count, INT64), message)


def _fail_if_positive(index: Value, count: Value, message: str) -> Value:
    """The index, unless the count is above 0: then the run stops with the message.

    It takes two nodes, since every embedding has one. A vector has no axis but 0, and CUDA checks
    that on the host. Where the axis must be a constant, a Gather fails in its place.
    """
    op_type = "CumSum" if current().target.computed_parameters else "Gather"
    zero = emit_check(op_type, [constant([0], index.dtype), count], message)
    return op.Add(index, zero if index.rank else reshape(zero, []), shape=index.shape)


def is_below(index: Value, size: Dim) -> bool:
    """Whether the way that it was computed keeps the index from 0 to `size - 1`."""
    end = _end_of(index)
    return end == size or (isinstance(end, int) and isinstance(size, int) and end <= size)


def _end_of(index: Value) -> Dim | None:
    while index.node.op_type in _SELECT_ELEMENTS and index.dtype in (INT32, INT64):
        index = index.node.operands[0]
    node = index.node
    if _ARANGE.match(index.node):
        return as_dim(node.operands[1])
    if node.op_type in ("ArgMax", "ArgMin") or (node.op_type, index.index) == ("TopK", 1):
        axis = node.attributes.get("axis", -1 if node.op_type == "TopK" else 0)
        dims = node.operands[0].dims
        return dims[axis] if dims else None
    if node.op_type == "NonZero":
        dims = node.operands[0].dims
        return dims[0] if dims and len(dims) == 1 else None
    return None


def is_distinct(index: Value, axis: int) -> bool:
    """Whether no two indices along the axis can name the same place."""
    if index.shape[axis] in (0, 1) or _ARANGE.match(index.node):
        return True
    numbers = index.constant
    if numbers is None or (numbers < 0).any():
        return False
    return bool(np.diff(np.sort(numbers, axis), axis=axis).all())
