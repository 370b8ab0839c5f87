"""Random orders, picks and crops."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import INT64, Array, DType
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.tensor.random import new_generator


@computes("randperm")
def randperm(*, n: int, dtype: DType = INT64, seed: int = 0) -> Array:
    require(n >= 0, "n must not be negative")
    return new_generator(seed).permutation(n).astype(dtype)


@computes("sampling_id")
def sampling_id(x: Array, *, min: float = 0.0, max: float = 1.0, seed: int = 0) -> Array:
    require(x.ndim == 2 and min < max, "X must be a matrix, and min below max")
    is_passed = x.cumsum(1, np.float64) > new_generator(seed).uniform(min, max, (len(x), 1))
    is_passed[:, -1] = True
    return is_passed.argmax(1).astype(INT64)


@computes("random_crop")
def random_crop(
    x: Array, seed: Any = None, *, shape: Sequence[int], startup_seed: int = 0
) -> Array:
    generator, items = new_generator(), x.shape[: x.ndim - len(shape)]
    slack = np.subtract(x.shape[len(items) :], shape)
    require((slack >= 0).all(), "the crop is larger than X")
    y = np.empty((*items, *shape), x.dtype)
    for item in np.ndindex(*items):
        starts = generator.integers(slack + 1)
        y[item] = x[item][tuple(map(slice, starts, starts + np.array(shape)))]
    return y
