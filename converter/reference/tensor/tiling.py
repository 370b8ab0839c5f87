"""Ops that repeat a tensor, or its elements."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.tensor.reshaping import with_lod_of_rows


@computes("expand", takes_complex=True)
def expand(x: Ragged, shape: Sequence[int]) -> Ragged:
    sizes = [
        x.data.shape[axis] if size == -1 else size for axis, size in enumerate(shape, -len(shape))
    ]
    return with_lod_of_rows(np.broadcast_to(x.data, sizes), x)


@computes("expand_as", takes_complex=True)
def expand_as(x: Array, y: Array | None = None, *, target_shape: Sequence[int] = ()) -> Array:
    return expand(Ragged(x), target_shape if y is None else y.shape).data


@computes("tile", takes_complex=True)
def tile(x: Ragged, repeat_times: Sequence[int]) -> Ragged:
    return with_lod_of_rows(np.tile(x.data, repeat_times), x)


@computes("tile_as")
def tile_as(x: Array, target_tensor: Array) -> Array:
    y = np.tile(x, np.floor_divide(target_tensor.shape, x.shape))
    require(y.shape == target_tensor.shape, "X's sizes must divide target_tensor's")
    return y


@computes("broadcast_tensors", takes_complex=True)
def broadcast_tensors(x: Sequence[Array]) -> list[Array]:
    return list(np.broadcast_arrays(*x))


@computes("meshgrid", takes_complex=True)
def meshgrid(x: Sequence[Array]) -> list[Array]:
    return list(np.meshgrid(*x, indexing="ij"))


@computes("repeat_interleave", takes_complex=True)
def repeat_interleave(x: Array, *, repeats: int, axis: int = 0, output_size: int = -1) -> Array:
    return _repeated(x, repeats, axis, output_size)


@computes("repeat_interleave_with_tensor_index")
def repeat_interleave_with_tensor_index(
    x: Array, repeats: Array, *, axis: int = 0, output_size: int = -1
) -> Array:
    require(repeats.shape == (x.shape[axis],), "repeats must have a count for each index")
    return _repeated(x, repeats, axis, output_size)


def _repeated(x: Array, repeats: Array | int, axis: int, output_size: int) -> Array:
    y = np.repeat(x, repeats, axis)
    fits = output_size <= 0 or output_size == y.shape[axis]
    require(fits, "output_size must be the sum of the repeats")
    return y
