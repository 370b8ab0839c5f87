"""Reading elements by index or by mask."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.dtypes import Array
from paddleops.converter.reference import computes


def places_along_axis(index: Array, axis: int) -> tuple[Array, ...]:
    """The place of each index in its own tensor, but for the axis, where it is the index."""
    places: list[Array] = list(np.indices(index.shape, sparse=True))
    places[axis] = index
    return tuple(places)


@computes("gather")
def gather(x: Array, index: Array, axis: int = 0) -> Array:
    return np.asarray(np.take(x, index.squeeze(1) if index.ndim > 1 else index, axis))


@computes("index_select", keeps_lod="x")
def index_select(x: Array, index: Array, *, axis: int = 0) -> Array:
    return np.take(x, index.ravel(), axis)


@computes("gather_nd", keeps_lod="x")
def gather_nd(x: Array, index: Array) -> Array:
    *outer, depth = index.shape
    return np.broadcast_to(x[tuple(np.moveaxis(index, -1, 0))], (*outer, *x.shape[depth:]))


@computes("take_along_axis")
def take_along_axis(x: Array, index: Array, *, axis: int) -> Array:
    return x[places_along_axis(index, axis)] if x.ndim else x


@computes("index_sample", keeps_lod="x")
def index_sample(x: Array, index: Array) -> Array:
    return np.take_along_axis(x, index, 1)


@computes("masked_select")
def masked_select(x: Array, mask: Array) -> Array:
    x, mask = np.broadcast_arrays(x, mask)
    return x[mask]


@computes("nonzero")
def nonzero(condition: Array) -> Array:
    return np.argwhere(condition).astype(np.int64)


@computes("multiplex")
def multiplex(x: Sequence[Array], index: Array) -> Array:
    y = np.empty((len(index), *x[0].shape[1:]), x[0].dtype)
    for row, choice in enumerate(index.ravel()):
        y[row] = x[choice][row]
    return y
