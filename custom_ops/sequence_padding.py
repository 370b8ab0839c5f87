"""Between packed sequences and padded batches."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.custom_ops.offsets import lengths_of, offsets_of
from paddleops.custom_ops.registration import implements


@implements("SequenceMask")
def mask(lengths: Array, width: Array) -> Array:
    return np.arange(int(width)) < lengths[:, None]


@implements("SequencePad")
def pad(x: Array, offsets: Array, pad_row: Array, length: Array) -> Array:
    lengths = lengths_of(offsets, len(x))
    padded = np.full((len(lengths), int(length), x.shape[1]), pad_row)
    padded[mask(lengths, length)] = x
    return padded


@implements("SequenceUnpad")
def unpad(x: Array, lengths: Array) -> tuple[Array, Array]:
    if ((lengths < 0) | (lengths > x.shape[1])).any():
        raise ValueError(f"the lengths {lengths} do not fit {x.shape[1]} steps")
    return x[mask(lengths, np.array(x.shape[1]))], offsets_of(lengths)
