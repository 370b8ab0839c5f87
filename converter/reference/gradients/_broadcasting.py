"""The reverse of selecting or broadcasting."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array


def positions_in(x: Array) -> Array:
    return np.arange(x.size).reshape(x.shape)


def add_at(x: Array, positions: Array, grad: Array) -> Array:
    """The gradient of x, given those of the elements at some of its positions."""
    return np.bincount(positions.ravel(), grad.ravel(), x.size).reshape(x.shape).astype(x.dtype)


def unbroadcast(grad: Array, shape: Sequence[int]) -> Array:
    """In float64."""
    added = grad.ndim - len(shape)
    axes = [*range(added), *(added + axis for axis, size in enumerate(shape) if size == 1)]
    return np.reshape(grad.sum(tuple(axes), np.float64), shape)
