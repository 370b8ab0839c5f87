"""Offsets, as the custom ops use them."""

import numpy as np

from paddleops.converter.dtypes import Array


def lengths_of(offsets: Array, rows: int | None = None) -> Array:
    """The sequences' lengths. A node may stand in any graph, so its offsets are checked here."""
    lengths = np.diff(offsets)
    if offsets[0] != 0 or (lengths < 0).any() or rows not in (None, offsets[-1]):
        raise ValueError(f"the offsets {offsets} do not cut {rows} rows into sequences")
    return lengths


def reduced(ufunc: np.ufunc, x: Array, offsets: Array) -> Array:
    """One row per sequence; zeros for an empty one."""
    lengths = lengths_of(offsets, len(x))
    result = np.zeros((len(lengths), *x.shape[1:]), x.dtype)
    filled = np.flatnonzero(lengths)
    if x.size <= len(x):
        result[filled] = ufunc.reduceat(x, offsets[filled])
        return result
    # `reduceat` walks wide rows a column at a time, which is slow once they outgrow the cache.
    # So take together the sequences of each length: there are at most sqrt(2 * rows) lengths.
    by_length = filled[np.argsort(lengths[filled])]
    distinct, firsts = np.unique(lengths[by_length], return_index=True)
    for length, members in zip(distinct, np.split(by_length, firsts)[1:], strict=True):
        rows = x.take(np.arange(length)[:, None] + offsets[members], axis=0)
        result[members] = ufunc.reduce(rows)
    return result


def offsets_of(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)])


def runs(firsts: Array, lengths: Array) -> Array:
    """firsts[i], firsts[i] + 1, ... for lengths[i] numbers, one run after another."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(firsts - offsets[:-1], lengths)


def first_maxima(x: Array, offsets: Array) -> Array:
    """For each sequence that is not empty, the row where each column first has its maximum."""
    lengths = np.diff(offsets)
    is_lower = x < np.repeat(reduced(np.maximum, x, offsets), lengths, axis=0)
    rows = np.where(is_lower, len(x), np.arange(len(x))[:, None])
    return reduced(np.minimum, rows, offsets)[lengths > 0]
