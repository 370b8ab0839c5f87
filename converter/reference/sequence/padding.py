"""Between packed sequences and padded batches."""

import numpy as np

from paddleops.converter.base.dtypes import INT64, Array, DType
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.sequence._operands import only_level, pack, unpad


@computes("sequence_mask")
def sequence_mask(x: Array, max_len: int = -1, *, out_dtype: DType = INT64) -> Array:
    width = int(x.max(initial=0)) if max_len < 0 else max_len
    return np.greater.outer(x, np.arange(width)).astype(out_dtype)


@computes("sequence_pad")
def sequence_pad(x: Ragged, pad_value: Array, *, padded_length: int = -1) -> tuple[Array, Array]:
    longest, step = x.lengths.max(initial=0), x.data.shape[1:]
    length = longest if padded_length == -1 else padded_length
    require(longest <= length, f"a sequence is longer than padded_length, {length}")
    padded = np.empty((len(x.lengths), length, *step), x.data.dtype)
    padded[...] = pad_value.reshape(() if pad_value.size == 1 else step)
    for index, rows in enumerate(only_level(x)):
        padded[index, : len(rows)] = rows
    return padded, x.lengths


@computes("sequence_unpad")
def sequence_unpad(x: Array, length: Array) -> Ragged:
    steps = x[..., None] if x.ndim == 2 else x
    return pack(unpad(steps, length), np.empty((0, *steps.shape[2:]), x.dtype))
