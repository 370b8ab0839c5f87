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
