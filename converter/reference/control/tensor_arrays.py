"""Tensor arrays."""

from dataclasses import dataclass

import numpy as np

from paddleops.converter.base.dtypes import Array, DType
from paddleops.converter.base.errors import Error, require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged


@dataclass(frozen=True)
class TensorArray:
    items: tuple[Ragged | None, ...] = ()  # None for an element that a write has skipped

    def at(self, index: int) -> Ragged:
        item = self.items[index] if 0 <= index < len(self.items) else None
        if item is None:
            raise Error(f"an array of {len(self.items)} elements has no element {index}")
        return item

    @property
    def elements(self) -> list[Ragged]:
        require(self.items, "the array is empty")
        return [self.at(index) for index in range(len(self.items))]

    def __str__(self) -> str:
        return "a tensor array"


@computes("create_array")
def create_array(*, dtype: DType | None = None) -> TensorArray:
    return TensorArray()


@computes("assign_array")
def assign_array(x: TensorArray) -> TensorArray:
    return x


@computes("array_length")
def array_length(x: TensorArray) -> Array:
    return np.array([len(x.items)], np.int64)


@computes("array_write")
def array_write(array: TensorArray, x: Ragged, i: int) -> TensorArray:
    require(i >= 0, "an array is written at a negative index")
    skipped = (None,) * (i - len(array.items))
    return TensorArray((*array.items[:i], *skipped, x, *array.items[i + 1 :]))


@computes("array_read")
def array_read(array: TensorArray, i: int) -> Ragged:
    return array.at(i)


@computes("array_pop")
def array_pop(array: TensorArray, *, index: int = -1) -> tuple[TensorArray, Ragged]:
    index += len(array.items) * (index < 0)
    return TensorArray(array.items[:index] + array.items[index + 1 :]), array.at(index)


@computes("slice_array_dense")
def slice_array_dense(array: TensorArray, starts: int) -> Ragged:
    return TensorArray(array.items[starts:]).at(0)


@computes("slice_array")
def slice_array(array: TensorArray, starts: int, ends: int, *, strides: int = 1) -> TensorArray:
    through_first = strides < 0 and ends == -1
    return TensorArray(array.items[starts : None if through_first else ends : strides])


@computes("array_to_tensor")
def array_to_tensor(
    x: TensorArray, *, axis: int = 0, use_stack: bool = False
) -> tuple[Array, Array | None]:
    pieces = [element.data for element in x.elements]
    joined = np.stack(pieces, axis) if use_stack else np.concatenate(pieces, axis)
    axis %= joined.ndim
    if axis == pieces[0].ndim:
        return joined, None
    return joined, np.array([piece.shape[axis] for piece in pieces], np.int32)
