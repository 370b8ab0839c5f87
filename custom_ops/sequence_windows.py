"""Windows that slide along each sequence."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.custom_ops.offsets import lengths_of
from paddleops.custom_ops.registration import implements


@implements("SequenceConv")
def conv(x: Array, offsets: Array, filter: Array, padding: Array, start: Array) -> Array:
    lengths = lengths_of(offsets, len(x))
    starts, ends = np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)
    before, after = np.split(padding, [max(-int(start), 0)])
    out = np.zeros((len(x), filter.shape[2]), x.dtype)
    for shift, weights in enumerate(filter, int(start)):
        rows = np.arange(len(x)) + shift
        taps = x.take(rows, axis=0, mode="clip")
        is_early, is_late = rows < starts, rows >= ends
        taps[is_early] = before[(rows - starts)[is_early]]
        taps[is_late] = after[(rows - ends)[is_late]]
        out += taps @ weights
    return out
