"""Ops that repeat, join, cut and reorder sequences."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.custom_ops.offsets import lengths_of, offsets_of, runs
from paddleops.custom_ops.registration import implements


@implements("SequenceExpand")
def expand(x: Array, offsets: Array, repeats: Array) -> tuple[Array, Array]:
    lengths = np.repeat(lengths_of(offsets, len(x)), repeats)
    return x[runs(np.repeat(offsets[:-1], repeats), lengths)], offsets_of(lengths)


@implements("SequenceExpandAs")
def expand_as(x: Array, offsets: Array) -> Array:
    return np.repeat(x, lengths_of(offsets), axis=0)


@implements("SequenceConcat")
def concat(x: Array, x_offsets: Array, y: Array, y_offsets: Array) -> tuple[Array, Array]:
    offsets = x_offsets + y_offsets
    out = np.empty((offsets[-1], x.shape[1]), x.dtype)
    out[runs(offsets[:-1], lengths_of(x_offsets, len(x)))] = x
    out[runs(x_offsets[1:] + y_offsets[:-1], lengths_of(y_offsets, len(y)))] = y
    return out, offsets


@implements("SequenceReshape")
def reshape(x: Array, offsets: Array, width: Array) -> tuple[Array, Array]:
    lengths, left_over = np.divmod(lengths_of(offsets, len(x)) * x.shape[1], width)
    if left_over.any():
        raise ValueError(f"a sequence does not fill rows of width {width}")
    return x.reshape(-1, int(width)), offsets_of(lengths)


@implements("SequenceReverse")
def reverse(x: Array, offsets: Array) -> Array:
    return x[::-1][runs(len(x) - offsets[1:], lengths_of(offsets, len(x)))]


@implements("SequenceSlice")
def slice_each(x: Array, offsets: Array, starts: Array, lengths: Array) -> tuple[Array, Array]:
    if ((starts < 0) | (lengths > lengths_of(offsets, len(x)) - starts)).any():
        raise ValueError("a slice is outside its sequence")
    return x[runs(offsets[:-1] + starts, lengths)], offsets_of(lengths)
