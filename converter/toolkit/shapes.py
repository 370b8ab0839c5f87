"""Reshaping, slicing and filling, with known and unknown sizes alike. Each keeps what is known."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from paddleops.converter.base.dtypes import INT64, DType
from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import LIST_ITEMS, require_at_most
from paddleops.converter.graph.emit import as_dim, constant, emit, op
from paddleops.converter.graph.simplify import elements_of
from paddleops.converter.graph.value import Dim, Value


def cast(x: Any, dtype: DType) -> Value:
    """A Value or a number, in the dtype."""
    return constant(x, dtype)


def axis_of(axis: int, rank: int) -> int:
    """An axis that may be negative, as one that is not."""
    require(-rank <= axis < rank, f"the axis {axis} is out of range for rank {rank}")
    return axis % rank


def product(dims: Iterable[Dim]) -> Dim:
    dims = list(dims)
    result: Dim = math.prod(dim for dim in dims if isinstance(dim, int))
    for dim in dims:
        if isinstance(dim, Value) and result != 0:
            result = dim * result
    return result


def maximum(a: Dim, b: Dim) -> Dim:
    return max(a, b) if isinstance(a, int) and isinstance(b, int) else op.Where(a > b, a, b)


def minimum(a: Dim, b: Dim) -> Dim:
    return min(a, b) if isinstance(a, int) and isinstance(b, int) else op.Where(a < b, a, b)


def numbers_of(x: Value) -> list[Any]:
    """A tensor's elements: Python numbers where they are known, else 0-D Values."""
    if x.weight:
        return list(x.weight.read().ravel().tolist())
    if (elements := elements_of(x)) is not None:
        return list(elements)
    require(x.static_shape is not None, "its length is known only at run time")
    count = math.prod(x.static_shape or ())
    require_at_most(count, LIST_ITEMS, "numbers")
    if count == 1:
        return [reshape(x, [])]
    return [op.Gather(reshape(x, [count]), position) for position in range(count)]


def reshape(x: Value, dims: Sequence[Dim]) -> Value:
    """Every size is literal, 0 included, but for one that may be -1."""
    dims = [as_dim(dim) for dim in dims]
    if -1 in dims:
        return _reshape_with_remainder(x, dims)
    if x.static_shape is not None and all(isinstance(dim, int) for dim in dims):
        fits = math.prod(x.static_shape) == product(dims)
        require(fits, f"the shape {list(x.static_shape)} cannot become {dims}")
    unknown = [axis for axis, dim in enumerate(dims) if isinstance(dim, Value)]
    in_place = {
        axis
        for axis, pair in enumerate(zip(dims, x.dims or (), strict=False))
        if pair[0] == pair[1]
    }
    # A constant target leaves no shape arithmetic in the graph.
    if 0 not in dims and len(unknown) <= 1:
        return op.Reshape(x, [-1 if isinstance(dim, Value) else dim for dim in dims], shape=dims)
    if 0 not in dims and in_place.issuperset(unknown):
        return op.Reshape(x, [0 if isinstance(dim, Value) else dim for dim in dims], shape=dims)
    return op.Reshape(x, dims, allowzero=1, shape=dims)


def _reshape_with_remainder(x: Value, dims: list[Dim]) -> Value:
    require(dims.count(-1) == 1, "only one size may be -1")
    total, others = list(x.shape), []
    for dim in dims:
        if dim in total:
            total.remove(dim)
        elif dim != -1:
            others.append(dim)
    known = product(dim for dim in total if isinstance(dim, int))
    divisor = product(others)
    if isinstance(known, int) and isinstance(divisor, int) and divisor and known % divisor == 0:
        remainder = product([known // divisor, *(dim for dim in total if isinstance(dim, Value))])
    else:
        remainder = product(total) // maximum(divisor, 1)
    return reshape(x, [remainder if dim == -1 else dim for dim in dims])


def as_rows(x: Value) -> Value:
    """x as [rows, width]."""
    return reshape(x, [x.shape[0], product(x.shape[1:])])


def unsqueeze(x: Value, *axes: int) -> Value:
    return op.Unsqueeze(x, axes) if axes else x


def squeeze(x: Value, *axes: int) -> Value:
    return op.Squeeze(x, axes) if axes else x


def transpose(x: Value, order: Iterable[int]) -> Value:
    return op.Transpose(x, perm=list(order)) if x.rank > 1 else x


def move_axis(x: Value, source: int, target: int) -> Value:
    order = list(range(x.rank))
    order.insert(axis_of(target, x.rank), order.pop(axis_of(source, x.rank)))
    return transpose(x, order)


def slice_axis(x: Value, start: Dim, end: Dim, axis: int = 0) -> Value:
    """x[start:end] along an axis, where 0 <= start <= end <= its size."""
    shape = list(x.shape)
    shape[axis] = end - start
    return op.Slice(x, [start], [end], [axis], shape=shape)


def split_axis(x: Value, sizes: Sequence[Dim], axis: int) -> tuple[Value, ...]:
    """x in parts along an axis, whose size is the sum of theirs."""
    place = axis_of(axis, x.rank)
    shapes = [[*x.shape[:place], size, *x.shape[place + 1 :]] for size in sizes]
    return emit("Split", [x, list(sizes)], {"axis": axis}, shapes=shapes)


def reduce_nonempty(op_type: str, x: Value, axis: int, *, keepdims: bool = False) -> Value:
    """A reduction of floats along an axis that is never empty, and so needs no workaround."""
    shape = [*x.shape[:axis], *[1] * keepdims, *x.shape[axis + 1 :]]
    return emit(op_type, [x, [axis]], {"keepdims": int(keepdims)}, shapes=[shape], pinned=True)[0]


def broadcast_size(a: Dim, b: Dim) -> Dim:
    if a in (1, b) or b == 1:
        return b if a == 1 else a
    if isinstance(a, Value) and isinstance(b, Value):
        return op.Where(op.Equal(a, 1), b, a)
    require(isinstance(a, Value) or isinstance(b, Value), f"the sizes {a} and {b} do not broadcast")
    return a if isinstance(a, int) else b


def broadcast_to(x: Value, dims: Sequence[Dim]) -> Value:
    return op.Expand(x, list(dims), shape=dims)


def full(dims: Sequence[Dim], number: Any, dtype: DType) -> Value:
    return broadcast_to(cast(number, dtype), dims)


def arange(count: Dim, dtype: DType = INT64) -> Value:
    """0, 1, ... count - 1, for a count that is not negative."""
    return cast(op.Range(0, cast(count, INT64), 1, shape=[count]), dtype)


def gather_windows(x: Value, taps: Sequence[Value]) -> Value:
    """[N, C, *sizes] as [N, C, *kernel, *windows], from indices of [kernel, windows] an axis."""
    for axis, indices in reversed(list(enumerate(taps, 2))):
        x = op.Gather(x, indices, axis=axis)
    return transpose(x, [0, 1, *range(2, x.rank, 2), *range(3, x.rank, 2)])
