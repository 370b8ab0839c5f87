"""Sequences as lists of arrays."""

import math
from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference.ragged import Ragged, offsets_of


def last_level(x: Ragged) -> list[Array]:
    require(x.offsets[-1] == len(x.data), "the LoD must end at the number of rows")
    return x.sequences


def only_level(x: Ragged) -> list[Array]:
    require(len(x.lod) <= 1, "it needs exactly one LoD level")
    return last_level(x)


def require_column(x: Array, slot: str = "X") -> None:
    require(math.prod(x.shape[1:]) == 1, f"the rows of {slot} must have width 1")


def pack(sequences: Sequence[Array], like: Array) -> Ragged:
    """`like` gives the dtype and the trailing dims, which an empty batch could not."""
    data = np.concatenate([like[:0], *sequences]).astype(like.dtype)
    return Ragged(data, (offsets_of([len(rows) for rows in sequences]),))


def unpad(x: Array, length: Array) -> list[Array]:
    fits = (length >= 0) & (length <= x.shape[1])
    require(fits.all(), "each length must be from 0 to the padded length")
    require(length.size == len(x), "the lengths must have a number for each sequence")
    return [rows[:count] for rows, count in zip(x, length.flat, strict=True)]
