"""Looking rows up in a table."""

import numpy as np

from paddleops.converter.dtypes import Array, is_integer
from paddleops.converter.errors import require
from paddleops.converter.reference import computes


@computes("embedding", keeps_lod="x")
def embedding(x: Array, weight: Array, *, padding_idx: int = -1, sparse: bool = False) -> Array:
    require(is_integer(x.dtype), "the ids must be integers")
    is_word = (x != padding_idx) | (padding_idx == -1)
    ids = x[is_word]
    require(((ids >= 0) & (ids < len(weight))).all(), f"ids must be from 0 to {len(weight) - 1}")
    out = np.zeros((*x.shape, weight.shape[1]), weight.dtype)
    out[is_word] = weight[ids]
    return out


@computes("lookup_table", keeps_lod="x")
def lookup_table(x: Array, weight: Array, *, padding_idx: int = -1) -> Array:
    require(x.shape[-1:] == (1,), "the last dim of Ids must be 1")
    return embedding(x[..., 0], weight, padding_idx=padding_idx)
