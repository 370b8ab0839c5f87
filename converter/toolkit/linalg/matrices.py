"""Small steps that the factorisations share. A matrix is the last two axes of a tensor."""

import math
from collections.abc import Callable, Sequence

from paddleops.converter.base.dtypes import FLOAT64, INT64
from paddleops.converter.graph.emit import op, with_shape
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.shapes import (
    arange,
    broadcast_to,
    cast,
    full,
    minimum,
    move_axis,
    reshape,
    unsqueeze,
)

_LARGEST_EXPONENT = 1023


def iterate(
    body: Callable[..., Sequence[Value]],
    state: Sequence[Value],
    trips: Dim,
    proceed: Callable[..., Value] | None = None,
) -> list[Value]:
    """A `loop` whose state keeps its shapes."""

    def step(number: Value, *carried: Value) -> list[Value]:
        results = body(number, *carried)
        return [with_shape(new, old.shape) for new, old in zip(results, state, strict=True)]

    if 0 in state[0].shape:
        return list(state)
    return loop(step, state, trips=trips, proceed=proceed)


def transposed(x: Value) -> Value:
    return move_axis(x, -1, -2)


def row_numbers(x: Value) -> Value:
    return unsqueeze(arange(x.shape[-2]), 1)


def column_numbers(x: Value) -> Value:
    return arange(x.shape[-1])


def row_at(x: Value, index: Dim) -> Value:
    return op.Gather(x, [index], axis=-2)


def column_at(x: Value, index: Dim) -> Value:
    return op.Gather(x, [index], axis=-1)


def take_rows(x: Value, order: Value) -> Value:
    """Each matrix with its rows in its own order, which is a column of row numbers."""
    return op.GatherElements(x, broadcast_to(order, x.shape), axis=x.rank - 2, shape=x.shape)


def swap_order(numbers: Value, first: Value, second: Value) -> Value:
    """The row or column numbers, with two of them exchanged."""
    others = op.Where(op.Equal(numbers, second), first, numbers)
    return op.Where(op.Equal(numbers, first), second, others)


def identity(batch: Sequence[Dim], rows: Dim, columns: Dim) -> Value:
    ones = op.Equal(unsqueeze(arange(rows), 1), arange(columns))
    return broadcast_to(cast(ones, FLOAT64), [*batch, rows, columns])


def pad_to(x: Value, sizes: Sequence[Dim]) -> Value:
    """The matrices with rows and columns of zeros added, up to the sizes."""
    shape = [*x.shape[:-2], *sizes]
    if shape == list(x.shape):
        return x
    added = [new - old for new, old in zip(sizes, x.shape[-2:], strict=True)]
    return op.Pad(x, [0] * (2 * x.rank - 2) + added, shape=shape)


def main_diagonal(x: Value) -> Value:
    *batch, rows, columns = x.shape
    places = arange(minimum(rows, columns)) * (columns + 1)
    return op.Gather(reshape(x, [*batch, rows * columns]), places, axis=-1)


def sum_along(x: Value, axis: int) -> Value:
    """The axis stays, with a size of 1. ONNX Runtime ignores a negative axis of an empty tensor."""
    return op.ReduceSum(x, [axis % x.rank])


def count_along_last(mask: Value) -> Value:
    return reshape(cast(sum_along(cast(mask, FLOAT64), -1), INT64), mask.shape[:-1])


def largest_magnitude(x: Value, *axes: int) -> Value:
    """The axes stay, with a size of 1. It is 1 in place of 0, so that it can be a divisor."""
    places = [axis % x.rank for axis in axes]
    if 0 in x.shape:
        return full(
            [1 if axis in places else size for axis, size in enumerate(x.shape)], 1, x.dtype
        )
    largest = op.ReduceMax(op.Abs(x), places)
    return op.Where(largest > 0, largest, 1)


def scale_of(x: Value) -> Value:
    """A power of two near each matrix's largest element. Dividing by it rounds nothing."""
    exponent = op.Floor(op.Log(largest_magnitude(x, -2, -1)) / math.log(2))
    return op.Pow(cast(2, FLOAT64), op.Min(exponent, _LARGEST_EXPONENT))
