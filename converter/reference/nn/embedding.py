"""Looking rows up in a table."""

import math
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.sequence._operands import only_level


@computes("embedding", keeps_lod="x", takes_complex=True)
def embedding(x: Array, weight: Array, *, padding_idx: int = -1, sparse: bool = False) -> Array:
    require(is_integer(x.dtype), "the ids must be integers")
    is_word = (x != padding_idx) | (padding_idx == -1)
    ids = x[is_word]
    require(((ids >= 0) & (ids < len(weight))).all(), "an id is negative or beyond the table")
    out = np.zeros((*x.shape, weight.shape[1]), weight.dtype)
    out[is_word] = weight[ids]
    return out


@computes("lookup_table", keeps_lod="x")
def lookup_table(x: Array, weight: Array, *, padding_idx: int = -1) -> Array:
    require(x.shape[-1:] == (1,), "the last dim of Ids must be 1")
    return embedding(x[..., 0], weight, padding_idx=padding_idx)


@computes("fused_embedding_seq_pool")
def fused_embedding_seq_pool(
    x: Ragged, weight: Array, *, combiner: Literal["sum"] = "sum", padding_idx: int = -1
) -> Array:
    width = math.prod(x.data.shape[1:]) * weight.shape[1]
    vectors = (embedding(ids, weight, padding_idx=padding_idx) for ids in only_level(x))
    sums = [rows.sum(axis=0, dtype=np.float64) for rows in vectors]
    return np.array(sums, weight.dtype).reshape(len(sums), width)
