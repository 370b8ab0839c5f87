"""Ops on sequences of ids."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error, require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.sequence._operands import (
    last_level,
    only_level,
    pack,
    require_column,
    unpad,
)


@computes("sequence_enumerate", keeps_lod="x")
def sequence_enumerate(x: Ragged, *, win_size: int, pad_value: int = 0) -> Array:
    require_column(x.data)
    grams = []
    for ids in only_level(x):
        padded = np.append(ids, [pad_value] * win_size)
        grams.append(np.stack([padded[k : k + len(ids)] for k in range(win_size)], axis=1))
    return pack(grams, np.empty((0, win_size), x.data.dtype)).data


@computes("sequence_erase")
def sequence_erase(x: Ragged, *, tokens: Sequence[int]) -> Ragged:
    require_column(x.data)
    kept = [[token for token in ids.flat if token not in tokens] for ids in last_level(x)]
    out = _column(kept, x.data)
    return Ragged(out.data, (*x.lod[:-1], out.offsets))


def _column(sequences: list[list[int]], like: Array) -> Ragged:
    columns = [np.array(ids, like.dtype).reshape(-1, 1) for ids in sequences]
    return pack(columns, like.reshape(-1, 1))


@computes("sequence_scatter")
def sequence_scatter(x: Array, ids: Ragged, updates: Array) -> Array:
    require(len(ids.lengths) <= len(x), "X must have a row for each sequence of Ids")
    require(updates.size == ids.data.size, "Ids and Updates must have as many rows")
    out, amounts = x.copy(), iter(updates.flat)
    for index, columns in enumerate(only_level(ids)):
        row = out[index : index + 1].reshape(-1)
        for column in columns.flat:
            require(0 <= column < len(row), "an id is outside a row of X")
            row[column] += next(amounts)
    return out


@computes("ctc_align")
def ctc_align(
    input: Ragged,
    input_length: Array | None,
    *,
    blank: int = 0,
    merge_repeated: bool = True,
    padding_value: int = 0,
) -> tuple[Ragged | Array, Array | None]:
    def collapsed(path: Array) -> list[int]:
        require_column(path, "Input")
        labels = path.ravel().tolist()
        if merge_repeated:  # Paddle starts as if it had just seen a -1.
            labels = [label for label, _ in groupby([-1, *labels])][1:]
        return [label for label in labels if label != blank]

    if input.lod:
        bounds = np.asarray(input.lod[0])
        for level in input.lod[1:]:
            bounds = level[bounds]
        out = _column([collapsed(input.data[a:b]) for a, b in pairwise(bounds)], input.data)
        labels = out.data if out.data.size else np.full((1, 1), -1, out.data.dtype)
        return Ragged(labels, out.lod), None
    if input_length is None:
        raise Error("it needs an Input with LoD, or the input 'InputLength'")
    texts = list(map(collapsed, unpad(input.data, input_length)))
    padded = np.full_like(input.data, padding_value)
    for row, text in zip(padded, texts, strict=True):
        row.flat[: len(text)] = text
    return padded, np.array(list(map(len, texts)), padded.dtype).reshape(-1, 1)
