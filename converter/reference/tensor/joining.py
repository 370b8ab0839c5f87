"""Joining tensors, and cutting them into parts."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged, offsets_of


@computes("concat", takes_complex=True)
def concat(x: Sequence[Ragged], axis: int = 0, *, merge_lod: bool = True) -> Ragged:
    arrays = [part.data for part in x]
    y = np.concatenate([a for a in arrays if a.shape[axis:][:1] != (0,)] or arrays, axis)
    if not merge_lod or axis % y.ndim or not all(part.lod for part in x):
        return Ragged(y, x[0].lod)
    levels = zip(*(part.lod for part in x), strict=True)
    lengths = (np.concatenate([np.diff(offsets) for offsets in level]) for level in levels)
    return Ragged(y, tuple(map(offsets_of, lengths)))


@computes("stack", keeps_lod="x", takes_complex=True)
def stack(x: Sequence[Array], *, axis: int = 0) -> Array:
    return np.stack(x, axis)


@computes("split", takes_complex=True)
def split(x: Ragged, sections: Sequence[int], axis: int = 0) -> list[Ragged]:
    total = x.data.shape[axis]
    rest = total - sum(size for size in sections if size != -1)
    sizes = [rest if size == -1 else size for size in sections]
    require(sum(sizes) == total and min(sizes) >= 0, "the sections do not add up to the axis")
    parts = np.split(x.data, np.cumsum(sizes)[:-1], axis)
    return [Ragged(part, x.lod if axis % part.ndim else ()) for part in parts]


@computes("split_with_num", takes_complex=True)
def split_with_num(x: Ragged, axis: int = 0, *, num: int) -> list[Ragged]:
    return split(x, [x.data.shape[axis] // num] * num, axis)


@computes("unstack", "unbind", takes_complex=True)
def unstack(x: Array, *, axis: int = 0, num: int = 0) -> list[Array]:
    require(num <= 0 or num == x.shape[axis], "num must be the size of the axis")
    return list(np.moveaxis(x, axis, 0))


@computes("partial_concat", keeps_lod="x", takes_complex=True)
def partial_concat(x: Sequence[Array], *, start_index: int = 0, length: int = -1) -> Array:
    return np.hstack(_columns(x, start_index, length))


@computes("partial_sum", keeps_lod="x")
def partial_sum(x: Sequence[Array], *, start_index: int = 0, length: int = -1) -> Array:
    return np.add.reduce(_columns(x, start_index, length), dtype=x[0].dtype)


def _columns(tensors: Sequence[Array], start_index: int, length: int) -> list[Array]:
    return [x[:, start_index:][:, : None if length < 0 else length] for x in tensors]
