"""Gauss-Jordan elimination, since ONNX has no inverse and ONNX Runtime no float64 Det."""

from paddleops.converter.graph.emit import op, with_shape
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.checks import fail_if
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.shapes import (
    arange,
    broadcast_to,
    cast,
    full,
    slice_axis,
    squeeze,
    unsqueeze,
)

_LARGEST_UNROLLED = 8


def identity_like(x: Value) -> Value:
    places = arange(x.shape[-1])
    return broadcast_to(cast(op.Equal(unsqueeze(places, 1), places), x.dtype), x.shape)


def invert(x: Value) -> Value:
    size = x.shape[-1]
    both = op.Concat(x, identity_like(x), axis=-1, shape=[*x.shape[:-1], 2 * size])
    both, pivots = _eliminate(both)
    inverse = slice_axis(both, size, 2 * size, -1)
    return fail_if(with_shape(inverse, x.shape), op.Equal(pivots, 0), "a matrix has no inverse")


def determinant(x: Value) -> Value:
    return op.ReduceProd(squeeze(_eliminate(x)[1], -1), [x.rank - 2], keepdims=0)


def _eliminate(x: Value) -> tuple[Value, Value]:
    """The reduced rows, and each row's pivot, negated where rows were swapped to find it."""
    size = x.shape[-2]
    state = x, full([*x.shape[:-1], 1], 1, x.dtype)
    if isinstance(size, int) and size <= _LARGEST_UNROLLED:
        for column in range(size):
            state = _clear_column(column, *state)
        return state
    rows, pivots = loop(_clear_column, state, trips=size)
    return rows, pivots


def _clear_column(column: Dim, x: Value, pivots: Value) -> tuple[Value, Value]:
    rows = unsqueeze(arange(x.shape[-2]), 1)
    is_own = op.Equal(rows, column)
    candidates = op.Where(rows >= column, op.Abs(op.Gather(x, [column], axis=-1)), -1)
    best = op.ArgMax(candidates, axis=x.rank - 2)
    order = op.Where(is_own, best, op.Where(op.Equal(rows, best), column, rows))
    swapped = op.GatherElements(x, broadcast_to(order, x.shape), axis=-2)
    row = op.Gather(swapped, [column], axis=-2)
    pivot = op.Gather(row, [column], axis=-1)
    row = row / op.Where(op.Equal(pivot, 0), 1, pivot)
    rest = swapped - op.Gather(swapped, [column], axis=-1) * row
    signed = op.Where(op.Equal(best, column), pivot, -pivot)
    return (
        op.Where(is_own, row, rest, shape=x.shape),
        op.Where(is_own, signed, pivots, shape=pivots.shape),
    )
