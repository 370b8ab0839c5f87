"""Writing elements by index or by mask.

Indices may repeat, so nothing here is a ScatterND, which then loses updates on several threads.
"""

from collections.abc import Sequence
from typing import Literal

from paddleops.converter.dtypes import BOOL, FLOAT32, INT64, is_float
from paddleops.converter.errors import require
from paddleops.converter.graph import (
    Dim,
    Value,
    arange,
    axis_of,
    broadcast_to,
    cast,
    filled,
    move_axis,
    op,
    product,
    require_equal,
    reshape,
    squeeze,
    unsqueeze,
)
from paddleops.converter.graph.segments import neutral_of
from paddleops.converter.ops import lowers
from paddleops.converter.ops.gathering import gather_nd, index_vector, nonzero, require_indices
from paddleops.converter.ops.joining import stack
from paddleops.converter.ops.slicing import crop
from paddleops.converter.ops.tiling import broadcast_tensors

_REDUCTIONS = {"add": "add", "mul": "mul", "multiply": "mul", "amax": "max", "amin": "min"}


def fitted(value: Value, shape: Sequence[Dim]) -> Value:
    """The value broadcast to a shape. As in an assignment, it may have more leading axes of 1."""
    value = squeeze(value, *range(value.rank - len(shape)))
    for size, wanted in zip(reversed(value.shape), reversed(shape), strict=False):
        if isinstance(size, int) and isinstance(wanted, int):
            require(size in (1, wanted), f"a value of size {size} cannot fill {wanted} places")
    return broadcast_to(value, shape)


@lowers("scatter")
def scatter(x: Value, index: Value, updates: Value, *, overwrite: bool = True) -> Value:
    rows = index_vector(index)
    if rows.rank == 0:
        rows = unsqueeze(rows, 0)
        updates = unsqueeze(updates, *range(x.rank - updates.rank))
    require(updates.rank == x.rank, f"Updates has rank {updates.rank}, and X rank {x.rank}")
    updates = crop(updates, [rows.shape[0], *updates.shape[1:]])
    if overwrite:
        return _with_rows(x, rows, updates)
    return _with_rows_added(_with_rows(x, rows, filled(updates.shape, 0, x.dtype)), rows, updates)


@lowers("index_add", keeps_lod="x")
def index_add(x: Value, index: Value, add_value: Value, *, axis: int = 0) -> Value:
    require(index.rank == 1, f"Index must have rank 1, not {index.rank}")
    require(add_value.rank == x.rank, f"AddValue has rank {add_value.rank}, and X rank {x.rank}")
    rows, updates = index_vector(index), move_axis(add_value, axis, 0)
    message = "AddValue must have a slice for each index"
    updates = require_equal(updates, updates.shape[0], rows.shape[0], message)
    return move_axis(_with_rows_added(move_axis(x, axis, 0), rows, updates), 0, axis)


@lowers("scatter_nd_add", keeps_lod="x")
def scatter_nd_add(x: Value, index: Value, updates: Value) -> Value:
    return _put(x, index, updates, accumulate=True)


@lowers("index_put")
def index_put(
    x: Value, indices: Sequence[Value], value: Value, *, accumulate: bool = False
) -> Value:
    require(indices, "it needs at least one index")
    mask = indices[0]
    if len(indices) == 1 and mask.dtype == BOOL and _is_same_everywhere(value, x.rank - mask.rank):
        mask = unsqueeze(mask, *range(mask.rank, x.rank))
        value = squeeze(value, *range(value.rank - x.rank))
        return op.Where(mask, x + value if accumulate else value, x, shape=x.shape)
    columns = [column for index in indices for column in _coordinates(index)]
    return _put(x, stack(broadcast_tensors(columns), axis=-1), value, accumulate)


def _is_same_everywhere(value: Value, slice_rank: int) -> bool:
    return all(size == 1 for size in value.shape[: max(value.rank - slice_rank, 0)])


def _coordinates(index: Value) -> list[Value]:
    if index.dtype == BOOL:
        return [op.Gather(nonzero(index), axis, axis=1) for axis in range(index.rank)]
    require_indices(index)
    return [cast(index, INT64)]


def _put(x: Value, index: Value, updates: Value, accumulate: bool) -> Value:
    """The last axis of `index` holds coordinates on x's first axes."""
    *outer, depth = index.shape
    if not isinstance(depth, int):
        depth = x.rank + len(outer) - updates.rank
        index = reshape(index, [*outer, depth])
    leading, trailing = x.shape[:depth], x.shape[depth:]
    # Looking up the row numbers wraps negative coordinates, and fails on those out of range.
    rows = gather_nd(reshape(arange(product(leading)), leading), index)
    count = product(outer)
    updates = reshape(fitted(updates, [*outer, *trailing]), [count, *trailing])
    write = _with_rows_added if accumulate else _with_rows
    y = write(reshape(x, [product(leading), *trailing]), reshape(rows, [count]), updates)
    return reshape(y, x.shape)


def _with_rows(x: Value, rows: Value, updates: Value) -> Value:
    """Where a row is named twice, the later update stays."""
    sources = op.ScatterElements(arange(x.shape[0]), rows, arange(rows.shape[0]) + x.shape[0])
    return op.Gather(op.Concat(x, updates, axis=0), sources, shape=x.shape)


def _with_rows_added(x: Value, rows: Value, updates: Value) -> Value:
    index = broadcast_to(unsqueeze(rows, *range(1, x.rank)), updates.shape)
    return _reduced(x, index, updates, 0, "add")


def _reduced(x: Value, index: Value, updates: Value, axis: int, reduction: str) -> Value:
    # ONNX Runtime has no reductions in half precision.
    dtype = FLOAT32 if is_float(x.dtype) and x.dtype.itemsize == 2 else x.dtype
    y = op.ScatterElements(
        cast(x, dtype), index, cast(updates, dtype), axis=axis, reduction=reduction
    )
    return cast(y, x.dtype)


@lowers("put_along_axis")
def put_along_axis(
    x: Value,
    index: Value,
    value: Value,
    *,
    axis: int,
    reduce: Literal["assign", "add", "mul", "multiply", "mean", "amax", "amin"] = "assign",
    include_self: bool = True,
    truncate: bool = False,
) -> Value:
    require_indices(index)
    require(x.rank == index.rank, f"the input has rank {x.rank}, and the indices {index.rank}")
    axis = axis_of(axis, x.rank)
    is_one_number = all(size == 1 for size in value.shape)
    value = fitted(value, index.shape) if is_one_number else crop(value, index.shape)
    if reduce == "assign":
        return op.ScatterElements(x, index, value, axis=axis)

    reduction = _REDUCTIONS.get(reduce, "add")
    neutral = neutral_of(x, reduction)
    if not include_self:
        x = op.ScatterElements(x, index, filled(index.shape, neutral, x.dtype), axis=axis)
    if reduction in ("max", "min") and is_float(x.dtype):
        # A NaN never replaces a number, and is never replaced.
        numbers = op.Where(op.IsNaN(value), neutral, value)
        return op.Where(op.IsNaN(x), x, _reduced(x, index, numbers, axis, reduction))
    y = _reduced(x, index, value, axis, reduction)
    if reduce != "mean":
        return y
    hits = _reduced(filled(x.shape, 0, INT64), index, filled(index.shape, 1, INT64), axis, "add")
    counts = cast(hits + 1 if include_self else op.Where(hits > 0, hits, 1), x.dtype)
    return (y if truncate or is_float(x.dtype) else y - y % counts) / counts


@lowers("masked_fill")
def masked_fill(x: Value, mask: Value, value: Value) -> Value:
    return op.Where(cast(mask, BOOL), cast(value, x.dtype), x)
