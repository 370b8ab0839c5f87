"""Eigenvalues and singular values by Jacobi rotations.

Step k of a sweep rotates all the rows i and j with `i + j = k` modulo n at once, so n steps visit
every pair. The matrices must be finite, and scaled to about 1.
"""

from collections.abc import Callable, Sequence

import numpy as np

from paddleops.converter.base.dtypes import BOOL, FLOAT64
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.checks import fail_if
from paddleops.converter.toolkit.elementary import any_true
from paddleops.converter.toolkit.linalg.matrices import (
    column_numbers,
    identity,
    iterate,
    main_diagonal,
    row_numbers,
    sum_along,
    transposed,
)
from paddleops.converter.toolkit.shapes import arange, cast, full, maximum, unsqueeze

_MOST_SWEEPS = 100
_EPSILON = float(np.finfo(np.float64).eps)
# Smaller elements are left alone, so that no square overflows or vanishes.
_NEGLIGIBLE = 1e-100


class _Rotation:
    """The rotations that make the symmetric matrices [[own, shared], [shared, other]] diagonal.

    Each operand is a column, with one number for each row.
    """

    def __init__(self, partners: Value, own: Value, shared: Value, tolerance: Value | float):
        self._partners = partners
        rows, other = row_numbers(own), self._of_partner(own)
        # Both rows of a pair must see the same number, to the last digit.
        shared = (shared + self._of_partner(shared)) * 0.5
        noise = op.Sqrt(op.Abs(own)) * op.Sqrt(op.Abs(other)) * tolerance
        self.is_needed = (op.Abs(shared) > noise) & ~op.Equal(rows, unsqueeze(partners, 1))
        self.is_needed &= op.Abs(shared) > _NEGLIGIBLE

        gap = other - own
        ratio = op.Abs(gap / (shared * 2))
        tangent = op.Sign(shared) / (ratio + op.Sqrt(ratio * ratio + 1))
        is_lesser = (gap > 0) | (op.Equal(gap, 0) & (rows < unsqueeze(partners, 1)))
        tangent = op.Where(self.is_needed, op.Where(is_lesser, tangent, -tangent), 0)
        self._cosine = op.Reciprocal(op.Sqrt(tangent * tangent + 1))
        self._sine = tangent * self._cosine

    def _of_partner(self, x: Value) -> Value:
        return op.Gather(x, self._partners, axis=-2, shape=x.shape)

    def apply(self, x: Value) -> Value:
        return x * self._cosine - self._of_partner(x) * self._sine


def diagonalize(x: Value) -> tuple[Value, Value]:
    """The eigenvalues of symmetric matrices, in no order, and their eigenvectors as rows."""

    def rotate(x: Value, partners: Value) -> tuple[Value, _Rotation]:
        own = unsqueeze(main_diagonal(x), -1)
        pairs = unsqueeze(partners, 1)
        is_shared = op.Equal(column_numbers(x), pairs) & ~op.Equal(row_numbers(x), pairs)
        rotation = _Rotation(partners, own, sum_along(op.Where(is_shared, x, 0), -1), _EPSILON)
        return op.Where(is_shared, 0, rotation.apply(transposed(rotation.apply(x)))), rotation

    x, vectors = _sweep_until_done(x, rotate)
    return main_diagonal(x), vectors


def orthogonalize_rows(x: Value) -> tuple[Value, Value]:
    """For square matrices: `j @ x`, whose rows are orthogonal, and the orthogonal matrix j."""
    tolerance = op.Sqrt(cast(x.shape[-1], FLOAT64)) * (2 * _EPSILON)  # the error of a dot product

    def rotate(x: Value, partners: Value) -> tuple[Value, _Rotation]:
        shared = sum_along(x * op.Gather(x, partners, axis=-2, shape=x.shape), -1)
        rotation = _Rotation(partners, sum_along(x * x, -1), shared, tolerance)
        return rotation.apply(x), rotation

    return _sweep_until_done(x, rotate)


def _sweep_until_done(
    x: Value, rotate: Callable[[Value, Value], tuple[Value, _Rotation]]
) -> tuple[Value, Value]:
    """x once a whole sweep needs no rotation, and the product of the rotations."""
    size, column = x.shape[-1], [*x.shape[:-1], 1]
    falling, modulus = size - arange(size), maximum(size, 1)

    def step(k: Value, x: Value, product: Value, has_moved: Value) -> Sequence[Value]:
        x, rotation = rotate(x, (falling + k) % modulus)
        return x, rotation.apply(product), has_moved | rotation.is_needed

    def sweep(_: Value, x: Value, product: Value, has_moved: Value) -> Sequence[Value]:
        return iterate(step, [x, product, full(column, False, BOOL)], size)

    start = [x, identity(x.shape[:-2], size, size), full(column, True, BOOL)]
    x, product, has_moved = iterate(sweep, start, _MOST_SWEEPS, lambda *state: any_true(state[2]))
    message = "the decomposition did not converge"
    return fail_if(x, has_moved, message), fail_if(product, has_moved, message)
