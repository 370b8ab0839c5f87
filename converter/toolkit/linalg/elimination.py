"""Gaussian elimination: the LU and Cholesky factors, and triangular systems."""

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.checks import fail_if
from paddleops.converter.toolkit.linalg.matrices import (
    column_at,
    column_numbers,
    iterate,
    main_diagonal,
    row_at,
    row_numbers,
    swap_order,
    take_rows,
    transposed,
)
from paddleops.converter.toolkit.shapes import (
    arange,
    broadcast_to,
    full,
    minimum,
    reshape,
    unsqueeze,
)


def factor_lu(x: Value) -> tuple[Value, Value]:
    """L and U in one matrix, and the row, counted from 0, that each step swapped with its own."""
    batch, steps = x.shape[:-2], minimum(*x.shape[-2:])
    rows, columns = row_numbers(x), column_numbers(x)

    def eliminate(k: Value, x: Value, pivots: Value) -> tuple[Value, Value]:
        candidates = op.Where(rows >= k, op.Abs(column_at(x, k)), -1)
        best = op.ArgMax(candidates, axis=x.rank - 2)
        best = op.Where(best < k, k, best)  # as it can be if the candidates are NaN
        x = take_rows(x, swap_order(rows, k, best))
        row = row_at(x, k)
        pivot = column_at(row, k)
        factors = column_at(x, k) / op.Where(op.Equal(pivot, 0), 1, pivot)
        reduced = op.Where(op.Equal(columns, k), factors, x - factors * row)
        return (
            op.Where((rows > k) & (columns >= k), reduced, x),
            op.Where(op.Equal(arange(steps), k), best, pivots),
        )

    packed, pivots = iterate(eliminate, [x, full([*batch, 1, steps], 0, INT64)], steps)
    return packed, reshape(pivots, [*batch, steps])


def swap_rows(x: Value, pivots: Value, *, undo: bool = False) -> Value:
    """x after the swaps of `factor_lu`, or before them."""
    rows, steps = row_numbers(x), pivots.shape[-1]
    targets = unsqueeze(pivots, -2)

    def swap(step: Value, order: Value) -> list[Value]:
        k = steps - 1 - step if undo else step
        return [take_rows(order, swap_order(rows, k, column_at(targets, k)))]

    (order,) = iterate(swap, [broadcast_to(rows, [*x.shape[:-1], 1])], steps)
    return take_rows(x, order)


def factor_cholesky(x: Value) -> Value:
    """The lower factor. Only the lower triangle of x is read."""
    columns = column_numbers(x)

    def eliminate(k: Value, x: Value) -> list[Value]:
        column = column_at(x, k)
        return [op.Where(columns > k, x - column * transposed(column / row_at(column, k)), x)]

    (x,) = iterate(eliminate, [x], x.shape[-1])
    pivots = unsqueeze(main_diagonal(x), -2)
    lower = op.Where(row_numbers(x) >= columns, x / op.Sqrt(pivots), 0, shape=x.shape)
    return fail_if(lower, pivots <= 0, "a matrix is not positive definite")


def substitute(a: Value, b: Value, *, upper: bool, unit: bool = False) -> Value:
    """Solve `a @ x = b`, reading one triangle of a. The batch of a must broadcast to that of b."""
    size, rows = b.shape[-2], row_numbers(b)

    def solve_row(step: Value, b: Value) -> list[Value]:
        k = size - 1 - step if upper else step
        column = column_at(a, k)
        row = row_at(b, k) if unit else row_at(b, k) / row_at(column, k)
        others = op.Where(rows < k if upper else rows > k, b - column * row, b)
        return [op.Where(op.Equal(rows, k), row, others)]

    return iterate(solve_row, [b], size)[0]
