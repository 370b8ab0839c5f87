"""Tensors made from a shape and a few numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64, Array, DType, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged


@computes("full", takes_complex=True)
def full(*, shape: Sequence[int] = (), value: float = 0.0, dtype: DType = FLOAT32) -> Array:
    return np.full(shape, np.asarray(value).astype(dtype))


@computes("full_with_tensor", takes_complex=True)
def full_with_tensor(value: float, shape: Sequence[int], *, dtype: DType = FLOAT32) -> Array:
    return full(shape=shape, value=value, dtype=dtype)


@computes("full_int_array")
def full_int_array(*, value: Sequence[int], dtype: DType = INT64) -> Array:
    return np.array(value, dtype)


@computes("full_like", keeps_lod="x", takes_complex=True)
def full_like(x: Array, value: float = 0.0, *, dtype: DType | None = None) -> Array:
    return full(shape=x.shape, value=value, dtype=dtype or x.dtype)


@computes("fill", keeps_lod="x", takes_complex=True)
def fill(x: Array, value: float = 0.0) -> Array:
    require(not np.isnan(value), "the value must not be NaN")
    return full_like(x, value)


@computes("full_batch_size_like")
def full_batch_size_like(
    input: Ragged,
    *,
    shape: Sequence[int],
    dtype: DType = FLOAT32,
    value: float = 0.0,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
) -> Array:
    counts_sequences = input.lod and input_dim_idx == 0
    batch = len(input.lengths) if counts_sequences else input.data.shape[input_dim_idx]
    return full(shape=with_size(shape, output_dim_idx, batch), value=value, dtype=dtype)


def with_size(shape: Sequence[int], axis: int, size: int) -> list[int]:
    sizes = list(shape)
    sizes[axis] = size
    return sizes


@computes("empty")
def empty(shape: Sequence[int] = (), *, dtype: DType = FLOAT32) -> Array:
    return np.zeros(shape, dtype)


@computes("empty_like", keeps_lod="x")
def empty_like(x: Array, *, dtype: DType | None = None) -> Array:
    return np.zeros_like(x, dtype)


@computes("assign_value", takes_complex=True)
def assign_value(
    output: Any = None, *, shape: Sequence[int], dtype: DType = FLOAT32, values: Any
) -> Array:
    return np.reshape(values, shape).astype(dtype)


@computes("arange")
def arange(start: Array, end: Array, step: Array, *, dtype: DType | None = None) -> Array:
    dtype = dtype or start.dtype
    first, limit, gap = (x.astype(dtype).reshape(()) for x in (start, end, step))
    require(gap != 0, "the step must not be 0")
    if not is_float(dtype):
        return np.array(range(int(first), int(limit), int(gap)), dtype)
    return (first + np.arange(np.ceil((limit - first) / gap), dtype=np.float64) * gap).astype(dtype)


@computes("range_v2")
def range_v2(start: Array, end: Array, step: Array, *, dtype: DType | None = None) -> Array:
    dtype = dtype or start.dtype
    first, last, gap = (x.astype(dtype).reshape(()) for x in (start, end, step))
    leads_there = (gap > 0 and first <= last) or (gap < 0 and first >= last)
    require(leads_there, "the step must lead from the start to the end")
    if not is_float(dtype):
        return np.array(range(int(first), int(last) + int(np.sign(gap)), int(gap)), dtype)
    return (first + np.arange(int((last - first) / gap) + 1) * gap).astype(dtype)


@computes("linspace")
def linspace(start: Array, stop: Array, number: int, *, dtype: DType | None = None) -> Array:
    dtype = dtype or start.dtype
    return _evenly_spaced(start.astype(dtype), stop.astype(dtype), number).astype(dtype)


@computes("logspace")
def logspace(start: Array, stop: Array, num: int, base: Array, *, dtype: DType = FLOAT32) -> Array:
    exponents = _evenly_spaced(start.astype(dtype), stop.astype(dtype), num)
    return (base.astype(dtype).item() ** exponents).astype(dtype)


def _evenly_spaced(start: Array, stop: Array, count: int) -> Array:
    """Paddle counts the second half back from `stop`, which shows once integers are truncated."""
    require(count > 0, f"it needs at least 1 number, not {count}")
    half = max(count // 2, 1)
    forwards = np.linspace(start.item(), stop.item(), count)
    backwards = np.linspace(stop.item(), start.item(), count)[::-1]
    return np.concatenate([forwards[:half], backwards[half:]])


@computes("eye")
def eye(num_rows: int, num_columns: int = -1, *, dtype: DType = FLOAT32) -> Array:
    return np.eye(num_rows, None if num_columns == -1 else num_columns, dtype=dtype)


@computes("tril_indices")
def tril_indices(*, rows: int = 0, cols: int = 0, offset: int = 0, dtype: DType = INT64) -> Array:
    places = np.indices((rows, cols), dtype)
    return places[:, places[1] - places[0] <= offset]


@computes("triu_indices")
def triu_indices(*, row: int = 0, col: int = 0, offset: int = 0, dtype: DType = INT64) -> Array:
    places = np.indices((row, col), dtype)
    return places[:, places[1] - places[0] >= offset]
