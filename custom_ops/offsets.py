"""Offsets, as the custom ops use them."""

from collections.abc import Iterator

import numpy as np

from paddleops.converter.base.dtypes import Array

_BLOCK_BYTES = 1 << 19


def lengths_of(offsets: Array, rows: int | None = None) -> Array:
    """The sequences' lengths. A node may stand in any graph, so its offsets are checked here."""
    lengths = np.diff(offsets)
    if offsets[0] != 0 or (lengths < 0).any() or rows not in (None, offsets[-1]):
        raise ValueError(f"the offsets {offsets} do not cut {rows} rows into sequences")
    return lengths


def reduce_sequences(ufunc: np.ufunc, x: Array, offsets: Array) -> Array:
    """One row per sequence; zeros for an empty one."""
    lengths = lengths_of(offsets, len(x))
    result = np.zeros((len(lengths), *x.shape[1:]), x.dtype)
    if x.size <= len(x):
        filled = np.flatnonzero(lengths)
        result[filled] = ufunc.reduceat(x, offsets[filled])
        return result
    # `reduceat` walks wide rows a column at a time, which is slow once they outgrow the cache.
    for members, rows in _by_length(x, offsets):
        result[members] = ufunc.reduce(rows)
    return result


def _by_length(x: Array, offsets: Array) -> Iterator[tuple[Array, Array]]:
    """Sequences of one length above 0, and their rows as [length, sequences, ...].

    There are at most sqrt(2 * rows) lengths. A block is small enough to stay in the cache.
    """
    lengths = np.diff(offsets)
    filled = np.flatnonzero(lengths)
    by_length = filled[np.argsort(lengths[filled])]
    distinct, firsts = np.unique(lengths[by_length], return_index=True)
    for length, alike in zip(distinct, np.split(by_length, firsts)[1:], strict=True):
        count = _BLOCK_BYTES // max(length * x[0].nbytes, 1) + 1
        for first in range(0, len(alike), count):
            members = alike[first : first + count]
            yield members, x.take(np.arange(length)[:, None] + offsets[members], axis=0)


def offsets_of(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)])


def runs(firsts: Array, lengths: Array) -> Array:
    """firsts[i], firsts[i] + 1, ... for lengths[i] numbers, one run after another."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(firsts - offsets[:-1], lengths)


def first_maxima(x: Array, offsets: Array) -> Array:
    """For each sequence that is not empty, the row where each column first has its maximum."""
    lengths = lengths_of(offsets, len(x))
    places = np.zeros((len(lengths), x.shape[1]), np.int64)
    for members, rows in _by_length(x, offsets):
        places[members] = (rows == rows.max(axis=0)).argmax(axis=0)
    return (places + offsets[:-1, None])[lengths > 0]
