"""Tensors made from a shape and a few numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT64, DType, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.graph.emit import as_dim
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops._dtypes import widen
from paddleops.converter.toolkit import (
    Dim,
    Scalar,
    Value,
    arange,
    axis_of,
    cast,
    constant,
    fail_if,
    full,
    maximum,
    op,
    reshape,
    unsqueeze,
)
from paddleops.converter.workarounds.ort_arithmetic import count_from


@lowers("full", on_complex=overloads.linear_in("value"))
def full_(*, shape: Sequence[Dim] = (), value: Scalar = 0.0, dtype: DType = FLOAT32) -> Value:
    require_sizes(shape)
    return full(shape, value, dtype)


def require_sizes(shape: Sequence[Dim]) -> None:
    for size in shape:
        require(isinstance(size, Value) or size >= 0, f"the shape has the negative size {size}")


@lowers("full_with_tensor", on_complex=overloads.linear_in("value"))
def full_with_tensor(value: Scalar, shape: Sequence[Dim], *, dtype: DType = FLOAT32) -> Value:
    return full_(shape=shape, value=value, dtype=dtype)


@lowers("full_int_array")
def full_int_array(*, value: Sequence[int], dtype: DType = INT64) -> Value:
    return constant(value, dtype)


@lowers("full_like", keeps_lod="x", on_complex=overloads.convert)
def full_like(x: Value, value: Scalar = 0.0, *, dtype: DType | None = None) -> Value:
    return full(x.shape, value, dtype or x.dtype)


@lowers("fill", keeps_lod="x", on_complex=overloads.linear_in("x value"))
def fill(x: Value, value: Scalar = 0.0) -> Value:
    number = constant(value)
    return fail_if(
        full(x.shape, value, x.dtype), ~op.Equal(number, number), "the value must not be NaN"
    )


@lowers("full_batch_size_like")
def full_batch_size_like(
    input: Value,
    *,
    shape: Sequence[int],
    dtype: DType = FLOAT32,
    value: float = 0.0,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
) -> Value:
    """The batch of a tensor with LoD is its sequences, not its rows."""
    sizes = shape_like(input, shape, input_dim_idx, output_dim_idx)
    if input.lod and input_dim_idx == 0:
        sizes[output_dim_idx] = input.lod[-1].shape[0] - 1
    return full_(shape=sizes, value=value, dtype=dtype)


def shape_like(x: Value, shape: Sequence[int], source: int, target: int) -> list[Dim]:
    """The shape, with one of its sizes taken from x."""
    sizes: list[Dim] = list(shape)
    sizes[axis_of(target, len(sizes))] = x.shape[axis_of(source, x.rank)]
    return sizes


@lowers("empty")
def empty(shape: Sequence[Dim] = (), *, dtype: DType = FLOAT32) -> Value:
    return full_(shape=shape, dtype=dtype)


@lowers("empty_like", keeps_lod="x")
def empty_like(x: Value, *, dtype: DType | None = None) -> Value:
    return full_like(x, dtype=dtype)


@lowers("assign_value", on_complex=overloads.linear_in("output values"))
def assign_value(
    output: Any = None, *, shape: Sequence[int], dtype: DType = FLOAT32, values: Any
) -> Value:
    return reshape(constant(np.asarray(values), dtype), shape)


@lowers("arange")
def numbers_between(start: Value, end: Value, step: Value, *, dtype: DType | None = None) -> Value:
    dtype = dtype or start.dtype
    start, end, step = (widen(_one_number(x, dtype)) for x in (start, end, step))
    require(step.constant is None or step.constant != 0, "the step must not be 0")
    if is_float(dtype):
        count = cast(op.Ceil((end - start) / step), INT64)
    else:
        start, end, step = (cast(x, INT64) for x in (start, end, step))
        count = (end - start + (step - op.Sign(step))) // step
    return cast(count_from(start, step, maximum(as_dim(count), 0)), dtype)


@lowers("range_v2")
def numbers_through(start: Value, end: Value, step: Value, *, dtype: DType | None = None) -> Value:
    """Unlike `arange`, it includes the end."""
    dtype = dtype or start.dtype
    wide = [widen(_one_number(x, dtype)) for x in (start, end, step)]
    start, end, step = (x if is_float(dtype) else cast(x, INT64) for x in wide)
    leads_away = op.Equal(step, 0) | ((end - start) * op.Sign(step) < 0)
    step = fail_if(step, leads_away, "the step must lead from the start to the end")
    count = cast((end - start) / step, INT64) + 1
    return cast(count_from(start, step, as_dim(count)), dtype)


@lowers("linspace")
def linspace(start: Value, stop: Value, number: Dim, *, dtype: DType | None = None) -> Value:
    dtype = dtype or start.dtype
    ends = (_one_number(x, dtype) for x in (start, stop))
    first, last = (widen(x) if is_float(dtype) else cast(x, FLOAT64) for x in ends)
    return cast(_evenly_spaced(first, last, number), dtype)


@lowers("logspace")
def logspace(start: Value, stop: Value, num: Dim, base: Value, *, dtype: DType = FLOAT32) -> Value:
    start, stop, base = (cast(_one_number(x, dtype), FLOAT64) for x in (start, stop, base))
    return cast(op.Pow(base, _evenly_spaced(start, stop, num)), dtype)


def _one_number(x: Value, dtype: DType) -> Value:
    return cast(reshape(x, []), dtype)


def _evenly_spaced(first: Value, last: Value, count: Dim) -> Value:
    """Each half is measured from its own end, so that both ends are exact."""
    require(isinstance(count, Value) or count > 0, f"it needs at least 1 number, not {count}")
    gaps = cast(maximum(count - 1, 1), first.dtype)
    step, index = (last - first) / gaps, arange(count, first.dtype)
    is_early = index < cast(maximum(count // 2, 1), first.dtype)
    return op.Where(is_early, first + step * index, last - step * (gaps - index))


@lowers("eye")
def eye(num_rows: Dim, num_columns: Dim = -1, *, dtype: DType = FLOAT32) -> Value:
    if isinstance(num_columns, Value):
        num_columns = op.Where(num_columns < 0, num_rows, num_columns)
    elif num_columns == -1:
        num_columns = num_rows
    require_sizes([num_rows, num_columns])
    return cast(op.Equal(unsqueeze(arange(num_rows), 1), arange(num_columns)), dtype)


@lowers("tril_indices")
def tril_indices(*, rows: int = 0, cols: int = 0, offset: int = 0, dtype: DType = INT64) -> Value:
    require_sizes([rows, cols])
    require_small_table(rows + 1, cols + 1)
    return constant(np.stack(np.tril_indices(rows, offset, cols)), dtype)


@lowers("triu_indices")
def triu_indices(*, row: int = 0, col: int = 0, offset: int = 0, dtype: DType = INT64) -> Value:
    require_sizes([row, col])
    require_small_table(row + 1, col + 1)
    return constant(np.stack(np.triu_indices(row, offset, col)), dtype)
