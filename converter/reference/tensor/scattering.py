"""Writing elements by index or by mask."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array, is_float
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_fills, require_in_range, require_shape
from paddleops.converter.reference.tensor.gathering import places_along_axis


@computes("scatter", keeps_lod="x")
def scatter(
    x: Array,
    index: Array,
    updates: Array,
    *,
    overwrite: bool = True,
    negative_indices: bool = True,
    spare_updates: bool = True,
) -> Array:
    y, rows = x.copy(), index.ravel()
    require_in_range(rows, len(x), negative_indices)
    if index.ndim == 0 and updates.ndim < x.ndim:
        updates = updates[None]
    updates = updates[: len(rows)] if spare_updates else updates
    require_shape(updates, (len(rows), *x.shape[1:]), "Updates")
    if overwrite:
        y[rows] = updates
    else:
        y[rows] = 0
        np.add.at(y, rows, updates)
    return y


@computes("index_add", keeps_lod="x")
def index_add(
    x: Array, index: Array, add_value: Array, *, axis: int = 0, negative_indices: bool = True
) -> Array:
    require_in_range(index, x.shape[axis], negative_indices)
    shape = list(x.shape)
    shape[axis] = len(index)
    require_shape(add_value, shape, "AddValue")
    y = x.copy()
    np.add.at(y.swapaxes(0, axis), index, add_value.swapaxes(0, axis))
    return y


@computes("scatter_nd_add", keeps_lod="x")
def scatter_nd_add(
    x: Array, index: Array, updates: Array, *, negative_indices: bool = True
) -> Array:
    *outer, depth = index.shape
    require_in_range(index, x.shape[:depth], negative_indices)
    if shape := (*outer, *x.shape[depth:]):
        require_shape(updates, shape, "Updates")
    if depth == 0:
        return np.asarray(x + updates.sum(tuple(range(index.ndim - 1)), x.dtype))
    return index_put(x, list(np.moveaxis(index, -1, 0)), updates, accumulate=True)


@computes("index_put", keeps_lod="x", takes_complex=True)
def index_put(
    x: Array, indices: Sequence[Array], value: Array, *, accumulate: bool = False
) -> Array:
    y, places = x.copy(), tuple(indices)
    updates = np.empty_like(x[places])
    require_fills(value.shape, updates.shape)
    updates[...] = value
    if accumulate:
        np.add.at(y, places, updates)
    else:
        y[places] = updates
    return y


@computes("put_along_axis", keeps_lod="x")
def put_along_axis(
    x: Array,
    index: Array,
    value: Array,
    *,
    axis: int,
    reduce: Literal["assign", "add", "mul", "multiply", "mean", "amax", "amin"] = "assign",
    include_self: bool = True,
    truncate: bool = False,
    negative_indices: bool = True,
) -> Array:
    require_in_range(index, x.shape[axis], negative_indices)
    y, counts = x.copy(), np.full(x.shape, int(include_self))
    places = np.broadcast_arrays(*places_along_axis(index, axis))
    updates = np.resize(value, index.shape) if value.size == 1 else value
    for source in np.ndindex(index.shape):
        place, update = tuple(along[source] for along in places), updates[source]
        if reduce == "assign" or counts[place] == 0:
            y[place] = update
        elif reduce in ("add", "mean"):
            y[place] += update
        elif reduce in ("mul", "multiply"):
            y[place] *= update
        else:
            y[place] = (max if reduce == "amax" else min)(y[place], update)
        counts[place] += 1
    if reduce != "mean":
        return y
    divisors = np.maximum(counts, 1).astype(x.dtype)
    if is_float(x.dtype):
        return np.asarray(y / divisors)
    return np.asarray(np.sign(y) * (abs(y) // divisors) if truncate else y // divisors)


@computes("masked_fill", takes_complex=True)
def masked_fill(x: Array, mask: Array, value: Array) -> Array:
    return np.where(mask, value.astype(x.dtype), x)
