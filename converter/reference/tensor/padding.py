"""Padding."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import from_channels_first, to_channels_first
from paddleops.converter.reference.ragged import Ragged

_NUMPY_MODES = {"replicate": "edge", "circular": "wrap"}


@computes("pad", takes_complex=True)
def pad(x: Ragged, pad_value: float = 0, *, paddings: Sequence[int]) -> Ragged:
    y = np.pad(x.data, np.reshape(paddings, (x.data.ndim, 2)), constant_values=pad_value)
    return Ragged(y, () if any(paddings[:2]) else x.lod)


@computes("pad_constant_like", keeps_lod="x")
def pad_constant_like(x: Array, y: Array, *, pad_value: float = 0.0) -> Array:
    fits = x.ndim == y.ndim and np.less_equal(y.shape, x.shape).all()
    require(fits, "Y must have the rank of X, and not be larger on any axis")
    padded = np.full(x.shape, pad_value).astype(y.dtype)
    padded[tuple(map(slice, y.shape))] = y
    return padded


@computes("pad2d", keeps_lod="x")
def pad_spatially(
    x: Array,
    paddings: Sequence[int],
    *,
    mode: Literal["constant", "reflect", "edge", "replicate", "circular"] = "constant",
    pad_value: float = 0,
    data_format: str = "NCHW",
) -> Array:
    pairs = np.reshape(paddings, (x.ndim - 2, 2))
    # pad3d lists the last axis first.
    pairs = np.vstack([np.zeros((2, 2), int), pairs[::-1] if x.ndim == 5 else pairs])
    options: dict[str, Any] = {"mode": _NUMPY_MODES.get(mode, mode)}
    if mode == "constant":
        options["constant_values"] = pad_value
    x = to_channels_first(x, data_format)
    if mode == "reflect":
        fits = (pairs.max(axis=1) < x.shape)[2:].all()
        require(fits, "a reflected padding must be shorter than its axis")
    y = np.pad(x, np.maximum(pairs, 0), **options)
    crops = zip(y.shape, np.maximum(-pairs, 0), strict=True)
    y = y[tuple(slice(before, size - after) for size, (before, after) in crops)]
    return from_channels_first(y, data_format)


computes("pad3d", keeps_lod="x", takes_complex=True)(partial(pad_spatially, data_format="NCDHW"))
