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
    is_filled = lengths_of(offsets, len(x)) > 0
    result = np.zeros((len(is_filled), *x.shape[1:]), x.dtype)
    result[is_filled] = ufunc.reduceat(x, offsets[:-1][is_filled])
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
