"""The largest and smallest elements, and sorting. Equal elements keep their order; NaN is last."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import INT32, INT64, DType, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.ops.reduction.reductions import known_axes
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    axis_of,
    cast,
    constant,
    emit,
    full,
    loop,
    move_axis,
    op,
    product,
    require_equal,
    reshape,
    squeeze,
    transpose,
    unsqueeze,
    vector,
)
from paddleops.converter.toolkit.indices import check_range
from paddleops.converter.toolkit.prefix_scan import prefix_scan, shift_right
from paddleops.converter.workarounds.cuda.top_k import stable_top_k


def _arg_extreme(
    op_type: str,
    x: Value,
    axis: Dim,
    *,
    keepdims: bool = False,
    flatten: bool = False,
    dtype: DType | None = None,
) -> Value:
    return cast(_position(op_type, x, axis, keepdims, flatten), dtype or INT64)


argmax = lowers("argmax", compares=True, near_zero="magnifies")(partial(_arg_extreme, "ArgMax"))
argmin = lowers("argmin", compares=True, near_zero="magnifies")(partial(_arg_extreme, "ArgMin"))


def _position(op_type: str, x: Value, axis: Dim, keepdims: bool, flatten: bool) -> Value:
    find = getattr(op, op_type)
    if flatten or x.rank == 0:
        return reshape(find(reshape(x, [-1]), keepdims=0), [1] * x.rank if keepdims else [])
    if isinstance(axis, int):
        return find(x, axis=axis_of(axis, x.rank), keepdims=int(keepdims))
    # ONNX wants a constant axis, so bring this one to the middle of three.
    axis = check_range(axis, x.rank, "the axis is out of range", negative=True)
    axis, axes, sizes = axis % x.rank, arange(x.rank), vector(x.shape)
    before, after = (
        op.ReduceProd(op.Where(side, sizes, 1), keepdims=0) for side in (axes < axis, axes > axis)
    )
    found = find(reshape(x, [before, op.Gather(sizes, axis), after]), axis=1)
    if keepdims:
        sizes = op.Where(op.Equal(axes, axis), 1, sizes)
    else:
        others = arange(x.rank - 1)
        sizes = op.Gather(sizes, others + cast(others >= axis, INT64))
    return op.Reshape(found, sizes, allowzero=1, shape=[None] * (x.rank - (not keepdims)))


@lowers("topk", compares=True, near_zero="magnifies")
def topk(
    x: Value, k: Dim = 1, *, axis: int = -1, largest: bool = True, sorted: bool = True
) -> tuple[Value, Value]:
    """Paddle promises no order unless `sorted`, so the sorted one serves always."""
    if x.rank == 0:
        return x, constant(0)
    axis, shape = axis_of(axis, x.rank), list(x.shape)
    if isinstance(k, int) and isinstance(size := shape[axis], int):
        require(0 <= k <= size, f"k is {k}, and the axis has {size} elements")
    shape[axis] = k
    if k == 0:  # which ONNX's inference refuses
        values, indices = full(shape, 0, x.dtype), full(shape, 0, INT64)
    else:
        attributes = {"axis": axis, "largest": int(largest)}
        if is_float(x.dtype) or current().target.stable_top_k:
            values, indices = emit("TopK", [x, [k]], attributes, shapes=[shape, shape])
        else:
            values, indices = stable_top_k(x, k, attributes)
    lod = x.lod if axis else ()
    return values.with_lod(lod), indices.with_lod(lod)


@lowers("argsort", compares=True, near_zero="magnifies")
def argsort(
    x: Value, *, axis: int = -1, descending: bool = False, stable: bool = False
) -> tuple[Value, Value]:
    length = x.shape[axis_of(axis, x.rank)] if x.rank else 1
    values, indices = topk(x, length, axis=axis, largest=descending)
    return values.with_lod(x.lod), indices.with_lod(x.lod)


@lowers("kthvalue", compares=True, near_zero="magnifies")
def kthvalue(x: Value, *, k: int = 1, axis: int = -1, keepdim: bool = False) -> tuple[Value, ...]:
    require(k >= 1, f"k must be at least 1, not {k}")
    smallest = topk(x, k, axis=axis, largest=False)
    if x.rank == 0:
        return smallest
    return tuple(op.Gather(part, [k - 1] if keepdim else k - 1, axis=axis) for part in smallest)


@lowers("mode", near_zero="magnifies")
def mode(x: Value, *, axis: int = -1, keepdim: bool = False) -> tuple[Value, ...]:
    """The smallest of the commonest values, and the last place that holds it."""
    if x.rank == 0:
        return x, constant(0)
    values, indices = argsort(move_axis(x, axis, -1))
    last, places = x.rank - 1, arange(values.shape[-1])
    starts = op.Where(op.Equal(values, shift_right(values, last, 1, 0)), 0, places)
    (run_starts,) = prefix_scan(
        lambda earlier, later: [op.Max(*earlier, *later)], [starts], [0], last
    )
    end = op.ArgMax(places - run_starts, axis=last)
    found = (op.GatherElements(part, end, axis=last) for part in (values, indices))
    return tuple(move_axis(part, -1, axis) if keepdim else squeeze(part, last) for part in found)


@lowers("median", near_zero="magnifies")
def median(
    x: Value, *, axis: Sequence[int] = (), keepdim: bool = True, mode: Literal["avg", "min"] = "avg"
) -> tuple[Value, Value | None]:
    """The places of the two elements that `avg` averages serve only the gradient."""
    axes = known_axes(x, axis)
    rows = _merge_last(x, axes)
    count, last = rows.shape[-1], rows.rank - 1
    values, indices = argsort(rows)
    middle, place = (op.Gather(part, (count - 1) // 2, axis=-1) for part in (values, indices))
    if mode == "avg":
        middle = (middle + op.Gather(values, count // 2, axis=-1)) / 2
    if is_float(x.dtype):
        is_nan = cast(op.IsNaN(rows), INT32)
        has_nan = op.ReduceMax(is_nan, [last], keepdims=0) > 0
        middle = op.Where(has_nan, np.nan, middle)
        place = op.Where(has_nan, op.ArgMax(is_nan, axis=last, keepdims=0), place)
    if keepdim:
        middle, place = unsqueeze(middle, *axes), unsqueeze(place, *axes)
    return middle, place if mode == "min" else None


@lowers("nanmedian", near_zero="magnifies")
def nanmedian(
    x: Value, *, axis: Sequence[int] = (), keepdim: bool = True, mode: Literal["avg", "min"] = "avg"
) -> tuple[Value, Value | None]:
    """As `median`, of what is not NaN. With nothing left, it is NaN at the place -1."""
    axes = known_axes(x, axis)
    rows = _merge_last(x, axes)
    last = rows.rank - 1
    is_number = op.Equal(rows, rows)
    count = op.ReduceSum(cast(is_number, INT64), [last])
    # Runtimes differ in where they sort a NaN.
    values, _ = argsort(op.Where(is_number, rows, np.inf) if is_float(x.dtype) else rows)
    rank = (count - 1) // 2
    middle = op.GatherElements(values, rank, axis=last)
    place = op.Where(count > 0, _place_of_rank(rows, middle, rank), -1)
    if mode == "avg":
        upper = op.GatherElements(values, count // 2, axis=last)
        middle = op.Where(op.Equal(count % 2, 1), middle, (middle + upper) / 2)
    if is_float(x.dtype):
        middle = op.Where(count > 0, middle, np.nan)
    middle, place = squeeze(middle, last), squeeze(place, last)
    if keepdim:
        middle, place = unsqueeze(middle, *axes), unsqueeze(place, *axes)
    return middle, place if mode == "min" else None


def _place_of_rank(rows: Value, value: Value, rank: Value) -> Value:
    """Each row's place for the value, which has that rank in a stable sort."""
    last = rows.rank - 1
    smaller = op.ReduceSum(cast(rows < value, INT64), [last])
    equal_so_far = op.CumSum(cast(op.Equal(rows, value), INT64), last)
    return op.ReduceSum(cast(smaller + equal_so_far <= rank, INT64), [last])


def _merge_last(x: Value, axes: list[int]) -> Value:
    """x with these axes as one, after the others."""
    kept = [each for each in range(x.rank) if each not in axes]
    count = product(x.shape[each] for each in axes)
    return reshape(transpose(x, kept + axes), [*(x.shape[each] for each in kept), count])


@lowers("searchsorted", roles={"sorted_sequence": "sorted"})
def searchsorted(
    sorted_sequence: Value, values: Value, *, out_int32: bool = False, right: bool = False
) -> Value:
    """A binary search of all values at once. Paddle puts NaN and both infinities at the end."""
    require(sorted_sequence.rank >= 1, "the sorted sequence must have an axis")
    length, wanted = sorted_sequence.shape[-1], values
    if sorted_sequence.rank == 1:
        wanted = reshape(values, [-1])
    message = "the sorted sequence and the values must agree in all sizes but the last"
    require(wanted.rank == sorted_sequence.rank, message)
    for size, other in zip(wanted.shape[:-1], sorted_sequence.shape, strict=False):
        wanted = require_equal(wanted, size, other, message)
    common = _compared_as(sorted_sequence.dtype, values.dtype)
    count = _count_below(cast(sorted_sequence, common), cast(wanted, common), right)
    if is_float(values.dtype):
        count = op.Where(op.Abs(wanted) < np.inf, count, length)
    return cast(reshape(count, values.shape), INT32 if out_int32 else INT64)


def _compared_as(a: DType, b: DType) -> DType:
    return max(a, b, key=lambda dtype: (is_float(dtype), dtype.itemsize))


def _count_below(sequence: Value, wanted: Value, or_equal: bool) -> Value:
    length = sequence.shape[-1]

    def halved(count: Value, left: Dim) -> tuple[Value, Dim]:
        """The answer lies between `count` and `count + left`."""
        step = (left + 1) // 2
        probe = op.GatherElements(sequence, count + (step - 1), axis=-1)
        is_below = probe <= wanted if or_equal else probe < wanted
        return op.Where(is_below, count + step, count, shape=wanted.shape), left - step

    count = full(wanted.shape, 0, INT64)
    if isinstance(length, Value):
        return loop(
            lambda _, count, left: [constant(part) for part in halved(count, left)],
            [count, length],
            proceed=lambda _, left: left > 0,
        )[0]
    for bits in range(length.bit_length()):
        count, _ = halved(count, length >> bits)
    return count
