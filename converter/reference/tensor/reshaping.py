"""Ops that measure a tensor, or rearrange its axes."""

import math
from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged


def with_lod_of_rows(y: Array, x: Ragged) -> Ragged:
    """y, with x's LoD if it has as many rows."""
    return Ragged(y, x.lod if y.shape[:1] == x.data.shape[:1] else ())


@computes("shape64", takes_complex=True)
def shape64(x: Array) -> Array:
    return np.array(x.shape, np.int64)


@computes("shape", takes_complex=True)
def shape(x: Array) -> Array:
    return np.array(x.shape, np.int32)


@computes("numel", takes_complex=True)
def numel(x: Array) -> Array:
    return np.array(x.size, np.int64)


@computes("at_least_1d", keeps_lod="x", takes_complex=True)
def at_least_1d(x: Array) -> Array:
    return np.atleast_1d(x)


@computes("reshape", takes_complex=True)
def reshape(x: Ragged, shape: Sequence[int], *, shares_lod: bool | None = None) -> Ragged:
    require(min(shape, default=0) >= -1, "a size must be at least -1")
    old = x.data.shape
    sizes = [old[i] if size == 0 and i < len(old) else size for i, size in enumerate(shape)]
    if x.data.size == 0 and -1 not in sizes and 0 not in sizes:
        sizes = list(shape)
    if -1 in sizes and 0 in sizes:
        # Nothing fixes the -1 of an empty tensor: it takes what it would with a size in place of 0.
        rest = math.prod(filter(None, old)) // -math.prod(filter(None, sizes))
        sizes[sizes.index(-1)] = rest
    y = x.data.reshape(sizes)
    if shares_lod is None:
        return with_lod_of_rows(y, x)
    return Ragged(y, x.lod if shares_lod else ())


@computes("transpose", takes_complex=True)
def transpose(x: Array, *, perm: Sequence[int]) -> Array:
    return x.transpose(perm)


@computes("squeeze", takes_complex=True)
def squeeze(x: Ragged, axis: Sequence[int] = ()) -> Ragged:
    if not axis or x.data.ndim == 0:
        return with_lod_of_rows(x.data.squeeze(), x)
    ones = {a % x.data.ndim for a in axis if x.data.shape[a] == 1}
    return with_lod_of_rows(x.data.squeeze(tuple(ones)), x)


@computes("unsqueeze", takes_complex=True)
def unsqueeze(x: Ragged, axis: Sequence[int] = ()) -> Ragged:
    y = x.data
    for position in axis:
        y = np.expand_dims(y, position)
    return with_lod_of_rows(y, x)


@computes("flatten", takes_complex=True)
def flatten(x: Ragged, *, start_axis: int = 1, stop_axis: int = 1) -> Ragged:
    if x.data.ndim == 0:
        return Ragged(x.data.reshape(1))
    sizes, axes = list(x.data.shape), range(x.data.ndim)
    merged = slice(axes[start_axis], axes[stop_axis] + 1)
    require(sizes[merged], "start_axis comes after stop_axis")
    sizes[merged] = [math.prod(sizes[merged])]
    return with_lod_of_rows(x.data.reshape(sizes), x)


@computes("flatten2")
def flatten2(x: Ragged, *, axis: int = 1) -> Ragged:
    sizes = x.data.shape
    require(0 <= axis <= len(sizes), "axis must be from 0 to the rank")
    return with_lod_of_rows(x.data.reshape(math.prod(sizes[:axis]), math.prod(sizes[axis:])), x)
