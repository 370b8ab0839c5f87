"""Ops that repeat, join, cut and reorder sequences."""

import numpy as np

from paddleops.converter.dtypes import Array
from paddleops.custom_ops.offsets import lengths_of, offsets_of, runs
from paddleops.custom_ops.registration import implements


@implements("SequenceExpand")
def expand(x: Array, offsets: Array, repeats: Array) -> tuple[Array, Array]:
    lengths = np.repeat(lengths_of(offsets, len(x)), repeats)
    return x[runs(np.repeat(offsets[:-1], repeats), lengths)], offsets_of(lengths)


@implements("SequenceExpandAs")
def expand_as(x: Array, offsets: Array) -> Array:
    return np.repeat(x, lengths_of(offsets), axis=0)
