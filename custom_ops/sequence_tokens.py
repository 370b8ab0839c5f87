"""Ops on sequences of ids."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.custom_ops.offsets import lengths_of, offsets_of
from paddleops.custom_ops.registration import implements


@implements("SequenceEnumerate")
def enumerate_windows(x: Array, offsets: Array, window: Array, pad_value: Array) -> Array:
    ends = np.repeat(offsets[1:], lengths_of(offsets, len(x)))
    rows = np.arange(len(x))[:, None] + np.arange(int(window))
    return np.where(rows < ends[:, None], x.take(rows, mode="clip"), pad_value)


@implements("SequenceErase")
def erase(x: Array, offsets: Array, tokens: Array) -> tuple[Array, Array]:
    lengths_of(offsets, len(x))
    keep = np.isin(x, tokens, invert=True)
    return x[keep], offsets_of(keep)[offsets]


@implements("SequenceScatter")
def scatter(x: Array, columns: Array, updates: Array, offsets: Array) -> Array:
    rows = np.repeat(np.arange(len(offsets) - 1), lengths_of(offsets, len(updates)))
    out = x.flatten()
    np.add.at(out, np.ravel_multi_index((rows, columns), x.shape), updates)
    return out.reshape(x.shape)
