"""QR by Householder reflections, with LAPACK's signs."""

from dataclasses import dataclass

from paddleops.converter.base.dtypes import FLOAT64
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.linalg.matrices import (
    column_at,
    column_numbers,
    identity,
    iterate,
    largest_magnitude,
    row_at,
    row_numbers,
    sum_along,
    swap_order,
)
from paddleops.converter.toolkit.shapes import arange, broadcast_to, full, minimum, slice_axis


@dataclass(frozen=True)
class QR:
    r: Value  # of the matrix's own shape
    reflectors: Value  # Q is the product of I - u uᵀ, for each column u
    order: Value  # a row that says where each column of R was in the matrix

    @property
    def reduced_r(self) -> Value:
        return slice_axis(self.r, 0, self.reflectors.shape[-1], -2)

    def q(self, columns: Dim) -> Value:
        """The first columns of Q."""
        return self.apply_q(identity(self.r.shape[:-2], self.r.shape[-2], columns))

    def apply_q(self, b: Value, *, transpose: bool = False) -> Value:
        steps = self.reflectors.shape[-1]

        def reflect(step: Value, b: Value) -> list[Value]:
            k = step if transpose else steps - 1 - step
            return [_reflect(b, column_at(self.reflectors, k))]

        return iterate(reflect, [b], steps)[0]


def factor_qr(x: Value, *, pivoting: bool = False) -> QR:
    """With `pivoting`, each step takes the longest column that is left."""
    batch, steps = x.shape[:-2], minimum(*x.shape[-2:])
    rows, columns = row_numbers(x), column_numbers(x)

    def clear_column(k: Value, x: Value, reflectors: Value, order: Value) -> list[Value]:
        if pivoting:
            lengths = sum_along(op.Where(rows >= k, x * x, 0), -2)
            best = op.ArgMax(op.Where(columns >= k, lengths, -1), axis=x.rank - 1)
            swap = swap_order(columns, k, best)
            x = op.GatherElements(x, broadcast_to(swap, x.shape), axis=x.rank - 1, shape=x.shape)
            order = op.GatherElements(order, swap, axis=x.rank - 1)
        u = _reflector(op.Where(rows >= k, column_at(x, k), 0), rows, k)
        return [
            op.Where((rows >= k) & (columns >= k), _reflect(x, u), x),
            op.Where(op.Equal(arange(steps), k), u, reflectors),
            order,
        ]

    reflectors = full([*x.shape[:-1], steps], 0, FLOAT64)
    order = broadcast_to(columns, [*batch, 1, x.shape[-1]])
    x, reflectors, order = iterate(clear_column, [x, reflectors, order], steps)
    return QR(op.Where(rows <= columns, x, 0, shape=x.shape), reflectors, order)


def _reflector(column: Value, rows: Value, k: Value) -> Value:
    """The u that clears the column below row k. It is 0 if nothing is there."""
    column = column / largest_magnitude(column, -2)  # so that no square overflows or vanishes
    head = row_at(column, k)
    length = op.Sqrt(sum_along(column * column, -2))
    length = op.Where(1 / head < 0, -length, length)  # -0.0 counts as negative
    u = op.Where(op.Equal(rows, k), head + length, column) / op.Sqrt(length * (head + length))
    is_clear = op.Equal(sum_along(op.Where(rows > k, op.Abs(column), 0), -2), 0)
    return op.Where(is_clear, 0, u)


def _reflect(x: Value, u: Value) -> Value:
    return x - u * sum_along(u * x, -2)
