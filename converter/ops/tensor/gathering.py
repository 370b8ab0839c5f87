"""Reading elements by index or by mask."""

from collections.abc import Sequence

from paddleops.converter.base.dtypes import BOOL, INT64
from paddleops.converter.base.errors import Error, require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.tensor.joining import stack
from paddleops.converter.ops.tensor.tiling import broadcast_tensors
from paddleops.converter.toolkit import (
    Value,
    arange,
    axis_of,
    broadcast_to,
    cast,
    constant,
    op,
    product,
    require_equal,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.indices import (
    fail_index_if,
    gather_in_range,
    range_message,
    require_indices,
)


def index_vector(index: Value) -> Value:
    """Indices that are a column, as a vector. A vector or one number stays as it is."""
    require_indices(index)
    if index.rank <= 1:
        return index
    is_column = index.rank == 2 and (index.shape[1] == 1 or isinstance(index.shape[1], Value))
    require(is_column, f"the indices must be a vector or a column, not {index}")
    return op.Squeeze(index, [1])


@lowers("gather", rearranges=True, on_complex=overloads.linear)
def gather(x: Value, index: Value, axis: int = 0, *, negative_indices: bool = True) -> Value:
    axis = axis_of(axis, x.rank)
    message = range_message(negative_indices)
    return gather_in_range(
        "Gather", x, index_vector(index), axis, message, negative=negative_indices
    )


@lowers("index_select", keeps_lod="x", on_complex=overloads.linear)
def index_select(x: Value, index: Value, *, axis: int = 0, negative_indices: bool = True) -> Value:
    index = index if index.rank else unsqueeze(index, 0)
    return gather(x, index, axis, negative_indices=negative_indices)


@lowers("gather_nd", keeps_lod="x", on_complex=overloads.linear)
def gather_nd(x: Value, index: Value, *, negative_indices: bool = True) -> Value:
    require_indices(index)
    require(index.rank >= 1, "Index must have at least one axis")
    *outer, depth = index.shape
    if not isinstance(depth, int):
        raise Error("the last size of Index is known only at run time")
    require(depth <= x.rank, f"Index has {depth} coordinates, and X only {x.rank} axes")
    if depth == 0:
        return broadcast_to(x, [*outer, *x.shape])
    message = range_message(negative_indices)
    if depth == 1:
        return gather_in_range(
            "Gather", x, op.Squeeze(index, [-1]), 0, message, negative=negative_indices
        )
    index, sizes = cast(index, INT64), constant(x.shape[:depth])
    is_outside = (index < (-sizes if negative_indices else 0)) | (index >= sizes)
    index = fail_index_if(index, is_outside, message)
    return op.GatherND(x, index, shape=[*outer, *x.shape[depth:]])


@lowers("take_along_axis", on_complex=overloads.linear)
def take_along_axis(x: Value, index: Value, *, axis: int, negative_indices: bool = True) -> Value:
    require_indices(index)
    require(x.rank == index.rank, f"the input has rank {x.rank}, and the indices {index.rank}")
    if x.rank == 0:
        return x
    axis = axis_of(axis, x.rank)
    message = range_message(negative_indices)
    return gather_in_range("GatherElements", x, index, axis, message, negative=negative_indices)


@lowers("index_sample", keeps_lod="x", on_complex=overloads.linear)
def index_sample(x: Value, index: Value) -> Value:
    require(x.rank == 2, f"X must have rank 2, not {x.rank}")
    require(index.rank == 2, f"Index must have rank 2, not {index.rank}")
    index = require_equal(index, index.shape[0], x.shape[0], "X and Index must have as many rows")
    return take_along_axis(x, index, axis=1, negative_indices=False)


@lowers("masked_select", on_complex=overloads.linear)
def masked_select(x: Value, mask: Value, *, broadcast: bool = True) -> Value:
    require(mask.dtype == BOOL, f"Mask must be bool, not {mask.dtype}")
    pair = broadcast_tensors([x, mask]) if broadcast else [x, require_shape(mask, x.shape, "Mask")]
    x, mask = (reshape(y, [product(y.shape)]) for y in pair)
    return op.Gather(x, op.Gather(op.NonZero(mask), 0))


@lowers("nonzero", on_complex=overloads.on_truth)
def nonzero(condition: Value) -> Value:
    is_set = cast(condition, BOOL)
    if is_set.rank == 0:
        return slice_axis(nonzero(unsqueeze(is_set, 0)), 0, 0, 1)
    return transpose(op.NonZero(is_set), [1, 0])


@lowers("multiplex", on_complex=overloads.linear)
def multiplex(x: Sequence[Value], index: Value) -> Value:
    choices = cast(index_vector(index), INT64)
    places = stack([choices, arange(choices.shape[0])], axis=1)
    return gather_nd(stack(x), places, negative_indices=False)
