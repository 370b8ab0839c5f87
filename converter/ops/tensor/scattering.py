"""Writing elements by index or by mask.

Indices may repeat, so nothing here is a ScatterND, which then loses updates on several threads.
On CUDA a plain ScatterElements races too, so the writer that counts is found by a maximum.
"""

from collections.abc import Sequence
from typing import Literal

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT64, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.target import OPSET
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.tensor.gathering import gather_nd, index_vector, nonzero
from paddleops.converter.ops.tensor.joining import stack
from paddleops.converter.ops.tensor.slicing import crop, flip
from paddleops.converter.ops.tensor.tiling import broadcast_tensors
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    axis_of,
    broadcast_to,
    cast,
    fail_if,
    full,
    minimum,
    move_axis,
    op,
    product,
    require_equal,
    reshape,
    slice_axis,
    squeeze,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.indices import check_on_axis, is_distinct, require_indices
from paddleops.converter.toolkit.ragged.segments import neutral_of

MISFIT = "the value cannot fill the region that it is written to"
_REDUCTIONS = {"add": "add", "mul": "mul", "multiply": "mul", "amax": "max", "amin": "min"}


def fitted(value: Value, shape: Sequence[Dim]) -> Value:
    """The value broadcast to a shape. As in an assignment, it may have more leading axes of 1."""
    return broadcast_to(_able_to_fill(value, shape), shape)


def _able_to_fill(value: Value, shape: Sequence[Dim]) -> Value:
    """ONNX broadcasts both ways, and would let the value widen the region."""
    spare = range(value.rank - len(shape))
    places = [1] * len(spare) + list(shape)
    for size, wanted in zip(reversed(value.shape), reversed(places), strict=False):
        if isinstance(size, int) and isinstance(wanted, int):
            require(size in (1, wanted), f"a value of size {size} cannot fill {wanted} places")
        elif size not in (1, wanted):
            fits = op.Equal(cast(size, INT64), 1) | op.Equal(cast(size, INT64), wanted)
            value = fail_if(value, ~fits, MISFIT)
    return squeeze(value, *spare)


@lowers("scatter", keeps_lod="x")
def scatter(
    x: Value,
    index: Value,
    updates: Value,
    *,
    overwrite: bool = True,
    negative_indices: bool = True,
    spare_updates: bool = True,
) -> Value:
    rows = check_on_axis(index_vector(index), x.shape[0], negative_indices)
    if rows.rank == 0:
        rows = unsqueeze(rows, 0)
        updates = unsqueeze(updates, *range(x.rank - updates.rank))
    require(updates.rank == x.rank, f"Updates has rank {updates.rank}, and X rank {x.rank}")
    if spare_updates and updates.shape[0] != rows.shape[0]:
        updates = slice_axis(updates, 0, minimum(rows.shape[0], updates.shape[0]))
    updates = require_shape(updates, [rows.shape[0], *x.shape[1:]], "Updates")
    if overwrite:
        return _with_rows(x, rows, updates)
    zeros = full([rows.shape[0], *x.shape[1:]], 0, x.dtype)
    return _with_rows_added(_with_rows(x, rows, zeros), rows, updates)


@lowers("index_add", keeps_lod="x")
def index_add(
    x: Value, index: Value, add_value: Value, *, axis: int = 0, negative_indices: bool = True
) -> Value:
    require(index.rank == 1, f"Index must have rank 1, not {index.rank}")
    require(add_value.rank == x.rank, f"AddValue has rank {add_value.rank}, and X rank {x.rank}")
    axis = axis_of(axis, x.rank)
    rows = check_on_axis(index_vector(index), x.shape[axis], negative_indices)
    message = "AddValue must have a slice for each index"
    add_value = require_equal(add_value, add_value.shape[axis], rows.shape[0], message)
    shape = [*x.shape[:axis], add_value.shape[axis], *x.shape[axis + 1 :]]
    updates = move_axis(require_shape(add_value, shape, "AddValue"), axis, 0)
    return move_axis(_with_rows_added(move_axis(x, axis, 0), rows, updates), 0, axis)


@lowers("scatter_nd_add", keeps_lod="x")
def scatter_nd_add(
    x: Value, index: Value, updates: Value, *, negative_indices: bool = True
) -> Value:
    *outer, given = index.shape
    depth = given if isinstance(given, int) else x.rank + len(outer) - updates.rank
    message = "Index must have a coordinate for each axis of X that Updates lacks"
    index = reshape(require_equal(index, given, depth, message), [*outer, depth])
    shape = [*outer, *x.shape[depth:]]
    if shape:  # Paddle before 2.5 has a vector for one number
        updates = require_shape(updates, shape, "Updates")
    return _put(x, index, updates, True, negative_indices)


@lowers("index_put", keeps_lod="x", on_complex=overloads.linear_in("x value"))
def index_put(
    x: Value, indices: Sequence[Value], value: Value, *, accumulate: bool = False
) -> Value:
    require(indices, "it needs at least one index")
    indices = _with_masks_checked(x, indices)
    mask = indices[0]
    if len(indices) == 1 and mask.dtype == BOOL and _is_same_everywhere(value, x.rank - mask.rank):
        value = _able_to_fill(value, x.shape[mask.rank :])
        mask = unsqueeze(mask, *range(mask.rank, x.rank))
        return op.Where(mask, x + value if accumulate else value, x, shape=x.shape)
    columns = [column for index in indices for column in _coordinates(index)]
    return _put(x, stack(broadcast_tensors(columns), axis=-1), value, accumulate, True)


def _with_masks_checked(x: Value, indices: Sequence[Value]) -> list[Value]:
    """A mask stands for as many axes as it has, and must have their sizes."""
    results, axis = [], 0
    for index in indices:
        is_mask = index.dtype == BOOL
        end = axis + (index.rank if is_mask else 1)
        results.append(require_shape(index, x.shape[axis:end], "a mask") if is_mask else index)
        axis = end
    return results


def _is_same_everywhere(value: Value, slice_rank: int) -> bool:
    return all(size == 1 for size in value.shape[: max(value.rank - slice_rank, 0)])


def _coordinates(index: Value) -> list[Value]:
    if index.dtype == BOOL:
        return [op.Gather(nonzero(index), axis, axis=1) for axis in range(index.rank)]
    require_indices(index)
    return [cast(index, INT64)]


def _put(x: Value, index: Value, updates: Value, accumulate: bool, negative: bool) -> Value:
    """The last axis of `index` holds coordinates on x's first axes."""
    *outer, depth = index.shape
    assert isinstance(depth, int)
    leading, trailing = x.shape[:depth], x.shape[depth:]
    # Looking up the row numbers wraps negative coordinates, and fails on those out of range.
    rows = gather_nd(reshape(arange(product(leading)), leading), index, negative_indices=negative)
    count = product(outer)
    updates = reshape(fitted(updates, [*outer, *trailing]), [count, *trailing])
    write = _with_rows_added if accumulate else _with_rows
    y = write(reshape(x, [product(leading), *trailing]), reshape(rows, [count]), updates)
    return reshape(y, x.shape)


def _with_rows(x: Value, rows: Value, updates: Value) -> Value:
    """Where a row is named twice, the later update stays."""
    sources = _highest(arange(x.shape[0]), rows, arange(rows.shape[0]) + x.shape[0], 0)
    return op.Gather(op.Concat(x, updates, axis=0), sources, shape=x.shape)


def _highest(start: Value, index: Value, ranks: Value, axis: int) -> Value:
    """The highest rank that is written to each place, where ranks rise along the axis."""
    # Older opsets take a Loop for the maximum, and the runtimes that lack one write in order.
    target = current().target
    is_plain = is_distinct(index, axis) or (target.opset < OPSET and not target.cheap_control_flow)
    return op.ScatterElements(start, index, ranks, axis=axis, reduction=None if is_plain else "max")


def assigned(x: Value, index: Value, value: Value, axis: int) -> Value:
    """Where a place is named twice, the later value stays."""
    if not is_distinct(index, axis):
        # All who name a place write the last one's value, so their order does not matter.
        turns = unsqueeze(arange(index.shape[axis]), *range(1, x.rank - axis))
        lasts = _highest(full(x.shape, 0, INT64), index, broadcast_to(turns, index.shape), axis)
        value = op.GatherElements(value, op.GatherElements(lasts, index, axis=axis), axis=axis)
    return op.ScatterElements(x, index, value, axis=axis)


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


@lowers("put_along_axis", keeps_lod="x")
def put_along_axis(
    x: Value,
    index: Value,
    value: Value,
    *,
    axis: int,
    reduce: Literal["assign", "add", "mul", "multiply", "mean", "amax", "amin"] = "assign",
    include_self: bool = True,
    truncate: bool = False,
    negative_indices: bool = True,
) -> Value:
    require_indices(index)
    require(x.rank == index.rank, f"the input has rank {x.rank}, and the indices {index.rank}")
    axis = axis_of(axis, x.rank)
    index = check_on_axis(index, x.shape[axis], negative_indices)
    is_one_number = all(size == 1 for size in value.shape)
    value = fitted(value, index.shape) if is_one_number else crop(value, index.shape)
    if reduce == "assign":
        return assigned(x, index, value, axis)

    reduction = _REDUCTIONS.get(reduce, "add")
    neutral = neutral_of(x, reduction)
    is_nan_aware = reduction in ("max", "min") and is_float(x.dtype)
    if not include_self and is_nan_aware:
        # Paddle starts from the first value, which may be a NaN.
        x = assigned(x, flip(index, axis=[axis]), flip(value, axis=[axis]), axis)
    elif not include_self:
        x = op.ScatterElements(x, index, full(index.shape, neutral, x.dtype), axis=axis)
    if is_nan_aware:
        # A NaN never replaces a number, and is never replaced.
        numbers = op.Where(op.IsNaN(value), neutral, value)
        return op.Where(op.IsNaN(x), x, _reduced(x, index, numbers, axis, reduction))
    y = _reduced(x, index, value, axis, reduction)
    if reduce != "mean":
        return y
    hits = _reduced(full(x.shape, 0, INT64), index, full(index.shape, 1, INT64), axis, "add")
    counts = cast(hits + 1 if include_self else op.Where(hits > 0, hits, 1), x.dtype)
    return (y if truncate or is_float(x.dtype) else y - y % counts) / counts


@lowers("masked_fill", on_complex=overloads.linear_in("x value"))
def masked_fill(x: Value, mask: Value, value: Value) -> Value:
    return op.Where(cast(mask, BOOL), cast(value, x.dtype), x)
