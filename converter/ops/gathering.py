"""Reading elements by index or by mask."""

from collections.abc import Sequence

from paddleops.converter.dtypes import BOOL, INT32, INT64
from paddleops.converter.errors import Error, require
from paddleops.converter.graph import (
    Value,
    arange,
    axis_of,
    broadcast_to,
    cast,
    op,
    product,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.ops import lowers
from paddleops.converter.ops.joining import stack
from paddleops.converter.ops.tiling import broadcast_tensors


def require_indices(index: Value) -> None:
    require(index.dtype in (INT32, INT64), f"indices must be int32 or int64, not {index.dtype}")


def index_vector(index: Value) -> Value:
    """Indices that are a column, as a vector. A vector or one number stays as it is."""
    require_indices(index)
    if index.rank <= 1:
        return index
    is_column = index.rank == 2 and (index.shape[1] == 1 or isinstance(index.shape[1], Value))
    require(is_column, f"the indices must be a vector or a column, not {index}")
    return op.Squeeze(index, [1])


@lowers("gather")
def gather(x: Value, index: Value, axis: int = 0) -> Value:
    return op.Gather(x, index_vector(index), axis=axis_of(axis, x.rank))


@lowers("index_select", keeps_lod="x")
def index_select(x: Value, index: Value, *, axis: int = 0) -> Value:
    return gather(x, index if index.rank else unsqueeze(index, 0), axis)


@lowers("gather_nd", keeps_lod="x")
def gather_nd(x: Value, index: Value) -> Value:
    require_indices(index)
    require(index.rank >= 1, "Index must have at least one axis")
    *outer, depth = index.shape
    if not isinstance(depth, int):
        raise Error("the last size of Index is known only at run time")
    require(depth <= x.rank, f"Index has {depth} coordinates, and X only {x.rank} axes")
    if depth == 0:
        return broadcast_to(x, [*outer, *x.shape])
    if depth == 1:
        return op.Gather(x, op.Squeeze(index, [-1]))
    return op.GatherND(x, cast(index, INT64), shape=[*outer, *x.shape[depth:]])


@lowers("take_along_axis")
def take_along_axis(x: Value, index: Value, *, axis: int) -> Value:
    require_indices(index)
    require(x.rank == index.rank, f"the input has rank {x.rank}, and the indices {index.rank}")
    if x.rank == 0:
        return x
    return op.GatherElements(x, index, axis=axis_of(axis, x.rank), shape=index.shape)


@lowers("index_sample", keeps_lod="x")
def index_sample(x: Value, index: Value) -> Value:
    require(x.rank == 2, f"X must have rank 2, not {x.rank}")
    return take_along_axis(x, index, axis=1)


@lowers("masked_select")
def masked_select(x: Value, mask: Value) -> Value:
    require(mask.dtype == BOOL, f"Mask must be bool, not {mask.dtype}")
    x, mask = (reshape(y, [product(y.shape)]) for y in broadcast_tensors([x, mask]))
    return op.Gather(x, op.Gather(op.NonZero(mask), 0))


@lowers("nonzero")
def nonzero(condition: Value) -> Value:
    is_set = cast(condition, BOOL)
    if is_set.rank == 0:
        return slice_axis(nonzero(unsqueeze(is_set, 0)), 0, 0, 1)
    return transpose(op.NonZero(is_set), [1, 0])


@lowers("multiplex")
def multiplex(x: Sequence[Value], index: Value) -> Value:
    choices = cast(index_vector(index), INT64)
    return gather_nd(stack(x), stack([choices, arange(choices.shape[0])], axis=1))
