"""Tensors made from a shape and a few numbers."""

from collections.abc import Sequence

from paddleops.converter.dtypes import FLOAT32, INT64, DType
from paddleops.converter.errors import require
from paddleops.converter.graph import Dim, Scalar, Value, constant, filled
from paddleops.converter.ops import lowers


@lowers("full")
def full(*, shape: Sequence[Dim] = (), value: Scalar = 0.0, dtype: DType = FLOAT32) -> Value:
    require_sizes(shape)
    return filled(shape, value, dtype)


def require_sizes(shape: Sequence[Dim]) -> None:
    for size in shape:
        require(isinstance(size, Value) or size >= 0, f"the shape has the negative size {size}")


@lowers("full_with_tensor")
def full_with_tensor(value: Scalar, shape: Sequence[Dim], *, dtype: DType = FLOAT32) -> Value:
    return full(shape=shape, value=value, dtype=dtype)


@lowers("full_int_array")
def full_int_array(*, value: Sequence[int], dtype: DType = INT64) -> Value:
    return constant(value, dtype)
