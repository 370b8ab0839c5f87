"""Ops that repeat, join, cut and reorder sequences."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged, offsets_of
from paddleops.converter.reference.sequence._operands import only_level, pack


@computes("lod_reset")
def lod_reset(
    x: Ragged, y: Ragged | None, *, target_lod: Sequence[int] = (), append: bool = False
) -> Ragged:
    if y is not None and y.lod:
        require(y.offsets[-1] == len(x.data), "the LoD of Y must end at the number of rows of X")
        return Ragged(x.data, y.lod)
    offsets = np.array(target_lod if y is None else y.data, np.int64).ravel()
    spans = offsets.size and offsets[0] == 0 and offsets[-1] == len(x.data)
    require(
        spans and (np.diff(offsets) >= 0).all(),
        "offsets must start at 0, never decrease and end at the number of rows",
    )
    return Ragged(x.data, (*(x.lod if append else ()), offsets))


@computes("sequence_expand")
def sequence_expand(x: Ragged, y: Ragged, *, ref_level: int = -1) -> Ragged:
    require(y.lod and -1 <= ref_level < len(y.lod), f"Y has no LoD level {ref_level}")
    sequences = only_level(x) if x.lod else list(x.data[:, None])
    out = _repeated(sequences, np.diff(y.lod[ref_level]), x.data)
    return out if x.lod else Ragged(out.data)


@computes("sequence_expand_as", keeps_lod="y")
def sequence_expand_as(x: Array, y: Ragged) -> Array:
    return _repeated(list(x[:, None]), [len(rows) for rows in only_level(y)], x).data


def _repeated(sequences: list[Array], repeats: Array | list[int], like: Array) -> Ragged:
    require(len(sequences) == len(repeats), "X and Y must have as many sequences")
    pairs = zip(sequences, repeats, strict=True)
    return pack([rows for rows, count in pairs for _ in range(count)], like)


@computes("sequence_concat")
def sequence_concat(x: Sequence[Ragged]) -> Ragged:
    require(len({len(part.lengths) for part in x}) == 1, "each X must have as many sequences")
    like = x[0].data
    joined = [
        np.concatenate([rows.reshape(len(rows), *like.shape[1:]) for rows in parts])
        for parts in zip(*map(only_level, x), strict=True)
    ]
    return pack(joined, like)


@computes("sequence_reshape")
def sequence_reshape(x: Ragged, *, new_dim: int) -> Ragged:
    sequences = only_level(x)
    fits = all(rows.size % new_dim == 0 for rows in sequences)
    require(fits, f"each sequence must fill whole rows of new_dim, {new_dim}")
    return pack([rows.reshape(-1, new_dim) for rows in sequences], x.data.reshape(-1, new_dim))


@computes("sequence_reverse", keeps_lod="x")
def sequence_reverse(x: Ragged) -> Array:
    return pack([rows[::-1] for rows in only_level(x)], x.data).data


@computes("sequence_slice")
def sequence_slice(x: Ragged, offset: Array, length: Array) -> Ragged:
    slices = []
    starts, counts = offset.ravel().tolist(), length.ravel().tolist()
    for rows, start, count in zip(only_level(x), starts, counts, strict=True):
        require(0 <= start <= start + count <= len(rows), "a slice is outside its sequence")
        slices.append(rows[start : start + count])
    return pack(slices, x.data)


@computes("rows_as_sequences")
def rows_as_sequences(x: Array) -> Ragged:
    return Ragged(x, (offsets_of(np.ones(len(x))),))
