"""Tensors made from a shape and a few numbers."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.dtypes import FLOAT32, INT64, Array, DType
from paddleops.converter.reference import computes


@computes("full")
def full(*, shape: Sequence[int] = (), value: float = 0.0, dtype: DType = FLOAT32) -> Array:
    return np.full(shape, np.asarray(value).astype(dtype))


@computes("full_with_tensor")
def full_with_tensor(value: float, shape: Sequence[int], *, dtype: DType = FLOAT32) -> Array:
    return full(shape=shape, value=value, dtype=dtype)


@computes("full_int_array")
def full_int_array(*, value: Sequence[int], dtype: DType = INT64) -> Array:
    return np.array(value, dtype)
