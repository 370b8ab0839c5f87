"""Joining tensors, and cutting them into parts."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate, pairwise

from paddleops.converter.base.dtypes import INT32, INT64
from paddleops.converter.base.errors import Error, require
from paddleops.converter.base.limits import LIST_ITEMS, require_at_most
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.toolkit import (
    Dim,
    Value,
    axis_of,
    cast,
    is_size,
    numbers_of,
    op,
    slice_axis,
    split_axis,
    squeeze,
    unsqueeze,
)

# The longest vector that may be a shape.
_MAX_RANK = 9


@lowers("concat", rearranges=True, on_complex=overloads.linear)
def concat(x: Sequence[Value], axis: int = 0, *, merge_lod: bool = True) -> Value:
    require(x, "it needs at least one tensor")
    axis = axis_of(axis, x[0].rank)
    is_merged = merge_lod and axis == 0 and all(part.lod for part in x)
    return _joined(x, axis).with_lod(_merged_lod(x) if is_merged else x[0].lod)


@lowers("stack", keeps_lod="x", rearranges=True, on_complex=overloads.linear)
def stack(x: Sequence[Value], *, axis: int = 0) -> Value:
    require(x, "it needs at least one tensor")
    axis = axis_of(axis, x[0].rank + 1)
    return _joined([unsqueeze(part, axis) for part in x], axis)


def _joined(parts: Sequence[Value], axis: int) -> Value:
    parts = [part for part in parts if part.dims is None or 0 not in part.shape[axis:][:1]] or parts
    ranked = [part for part in parts if part.dims is not None]
    require(len({part.rank for part in ranked}) <= 1, "the tensors must have the same rank")
    sizes: list[Dim | None] = [
        next((size for size in column if isinstance(size, int)), column[0])
        for column in zip(*(part.shape for part in ranked), strict=True)
    ]
    if ranked:
        sizes[axis] = sum(part.shape[axis] for part in parts) if ranked == parts else None
    y = op.Concat(*parts, axis=axis, shape=sizes or None)
    if y.weight or y.elements or not _may_be_shape(y):
        return y
    # One size that is computed must not hide those that are known.
    numbers = (number for part in parts for number in numbers_of(part))
    return replace(y, elements=tuple(n if isinstance(n, int) else cast(n, INT64) for n in numbers))


def _may_be_shape(x: Value) -> bool:
    shape = x.static_shape or ()
    return x.dtype in (INT32, INT64) and len(shape) == 1 and shape[0] <= _MAX_RANK


def _merged_lod(parts: Sequence[Value]) -> list[Value]:
    require(len({len(part.lod) for part in parts}) == 1, "the LoDs must have the same depth")
    return [reduce(_appended, level) for level in zip(*(part.lod for part in parts), strict=True)]


def _appended(offsets: Value, more: Value) -> Value:
    ends = slice_axis(more, 1, more.shape[0]) + op.Gather(offsets, -1)
    return _joined([offsets, ends], 0)


@lowers("split", rearranges=True, on_complex=overloads.linear)
def split(x: Value, sections: Sequence[Dim], axis: int = 0) -> list[Value]:
    axis = axis_of(axis, x.rank)
    require(sections, "it needs either num or sections")
    require(sections.count(-1) <= 1, "only one section may be -1")
    total = x.shape[axis]
    rest = total - 1 - sum(sections)
    return _parts(x, [_or_rest(section, rest) for section in sections], axis)


def _or_rest(section: Dim, rest: Dim) -> Dim:
    if isinstance(section, Value) and not is_size(section):
        return op.Where(section < 0, rest, section)
    return rest if section == -1 else section


@lowers("split_with_num", rearranges=True, on_complex=overloads.linear)
def split_with_num(x: Value, axis: int = 0, *, num: int) -> list[Value]:
    require(num >= 1, f"num must be at least 1, not {num}")
    axis = axis_of(axis, x.rank)
    require_at_most(num, LIST_ITEMS, "results")
    return _parts(x, [x.shape[axis] // num] * num, axis)


def _parts(x: Value, sizes: Sequence[Dim], axis: int) -> list[Value]:
    total, known = x.shape[axis], [size for size in sizes if isinstance(size, int)]
    is_static = isinstance(total, int) and len(known) == len(sizes)
    fits = min(known, default=0) >= 0 and (not is_static or sum(known) == total)
    require(fits, f"the axis {axis} cannot be cut into parts of {known}")
    if is_static and (x.weight or x.elements or len(sizes) == 1):
        bounds = pairwise(accumulate(known, initial=0))
        parts: Sequence[Value] = [slice_axis(x, start, end, axis) for start, end in bounds]
    else:
        parts = split_axis(x, sizes, axis)
    return [part.with_lod(x.lod if axis else ()) for part in parts]


@lowers("unstack", "unbind", on_complex=overloads.linear)
def unstack(x: Value, *, axis: int = 0, num: int = 0) -> list[Value]:
    axis = axis_of(axis, x.rank)
    count = num if num > 0 else x.shape[axis]
    if not isinstance(count, int):
        raise Error(f"the size of the axis {axis} is known only at run time")
    require_at_most(count, LIST_ITEMS, "results")
    return [squeeze(part, axis) for part in _parts(x, [1] * count, axis)]


@lowers("partial_concat", keeps_lod="x", on_complex=overloads.linear)
def partial_concat(x: Sequence[Value], *, start_index: int = 0, length: int = -1) -> Value:
    return _joined(_columns(x, start_index, length), 1)


@lowers("partial_sum", keeps_lod="x")
def partial_sum(x: Sequence[Value], *, start_index: int = 0, length: int = -1) -> Value:
    return reduce(operator.add, _columns(x, start_index, length))


def _columns(tensors: Sequence[Value], start_index: int, length: int) -> list[Value]:
    require(tensors and all(x.rank == 2 for x in tensors), "X must be tensors of rank 2")
    width = tensors[0].shape[1]
    start = start_index if start_index >= 0 else width + start_index
    end = width if length < 0 else start + length
    if isinstance(width, int):
        require(start >= 0 and start < width and end <= width, f"X has only {width} columns")
    return [slice_axis(x, start, end, 1) for x in tensors]
