"""Reading elements by index or by mask."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_in_range, require_shape


def places_along_axis(index: Array, axis: int) -> tuple[Array, ...]:
    """The place of each index in its own tensor, but for the axis, where it is the index."""
    places: list[Array] = list(np.indices(index.shape, sparse=True))
    places[axis] = index
    return tuple(places)


@computes("gather", takes_complex=True)
def gather(x: Array, index: Array, axis: int = 0, *, negative_indices: bool = True) -> Array:
    require_in_range(index, x.shape[axis], negative_indices)
    return np.asarray(np.take(x, index.squeeze(1) if index.ndim > 1 else index, axis))


@computes("index_select", keeps_lod="x", takes_complex=True)
def index_select(x: Array, index: Array, *, axis: int = 0, negative_indices: bool = True) -> Array:
    require_in_range(index, x.shape[axis], negative_indices)
    return np.take(x, index.ravel(), axis)


@computes("gather_nd", keeps_lod="x", takes_complex=True)
def gather_nd(x: Array, index: Array, *, negative_indices: bool = True) -> Array:
    *outer, depth = index.shape
    require_in_range(index, x.shape[:depth], negative_indices)
    return np.broadcast_to(x[tuple(np.moveaxis(index, -1, 0))], (*outer, *x.shape[depth:]))


@computes("take_along_axis", takes_complex=True)
def take_along_axis(x: Array, index: Array, *, axis: int, negative_indices: bool = True) -> Array:
    if x.ndim == 0:
        return x
    require_in_range(index, x.shape[axis], negative_indices)
    return x[places_along_axis(index, axis)]


@computes("index_sample", keeps_lod="x", takes_complex=True)
def index_sample(x: Array, index: Array) -> Array:
    require(len(x) == len(index), "X and Index must have as many rows")
    require_in_range(index, x.shape[1], negative=False)
    return np.take_along_axis(x, index, 1)


@computes("masked_select", takes_complex=True)
def masked_select(x: Array, mask: Array, *, broadcast: bool = True) -> Array:
    if not broadcast:
        require_shape(mask, x.shape, "Mask")
    x, mask = np.broadcast_arrays(x, mask)
    return x[mask]


@computes("nonzero", takes_complex=True)
def nonzero(condition: Array) -> Array:
    return np.argwhere(condition).astype(np.int64)


@computes("multiplex", takes_complex=True)
def multiplex(x: Sequence[Array], index: Array) -> Array:
    require_in_range(index, len(x), negative=False)
    x = list(np.stack(x))  # which demands equal shapes
    y = np.empty((len(index), *x[0].shape[1:]), x[0].dtype)
    for row, choice in enumerate(index.ravel()):
        y[row] = x[choice][row]
    return y
