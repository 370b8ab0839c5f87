"""Checks of the operands of factorisations, which compute in float64 whatever the dtype."""

from collections.abc import Sequence
from itertools import zip_longest

from paddleops.converter.base.dtypes import BOOL, FLOAT32, FLOAT64, INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.toolkit import (
    Dim,
    Value,
    broadcast_to,
    cast,
    fail_if,
    require_equal,
    with_shape,
)
from paddleops.converter.toolkit.shapes import broadcast_size


def as_matrices(x: Value) -> Value:
    require(x.dtype in (FLOAT32, FLOAT64), f"it needs float32 or float64, not {x.dtype}")
    require(x.rank >= 2, f"it needs matrices, not rank {x.rank}")
    return cast(x, FLOAT64).with_lod(())


def as_square(x: Value) -> Value:
    x = as_matrices(x)
    *batch, rows, columns = x.shape
    size = rows if isinstance(rows, int) else columns
    x = require_equal(x, rows, columns, "the matrices must be square")
    return with_shape(x, [*batch, size, size])


def as_right_side(b: Value, a: Value) -> Value:
    """The b of `a @ x = b`, broadcast to the batch of both."""
    require(a.dtype == b.dtype, f"the operands must have one dtype, not {a.dtype} and {b.dtype}")
    b = as_matrices(b)
    b = require_equal(b, a.shape[-2], b.shape[-2], "both sides must have as many rows")
    pairs = zip_longest(reversed(a.shape[:-2]), reversed(b.shape[:-2]), fillvalue=1)
    return with_batch(b, [broadcast_size(*pair) for pair in pairs][::-1])


def with_batch(x: Value, batch: Sequence[Dim]) -> Value:
    return x if x.shape[:-2] == tuple(batch) else broadcast_to(x, [*batch, *x.shape[-2:]])


def as_pivots(pivots: Value, x: Value) -> Value:
    """Paddle's row numbers, which count from 1, as indices into the rows of x."""
    require(pivots.dtype == INT32, f"the pivots must be int32, not {pivots.dtype}")
    require(pivots.rank == x.rank - 1, "each matrix needs one vector of pivots")
    for size, wanted in zip(pivots.shape[:-1], x.shape, strict=False):
        pivots = require_equal(pivots, size, wanted, "each matrix needs one vector of pivots")
    pivots, rows = cast(pivots, INT64) - 1, x.shape[-2]
    is_bad = (pivots < 0) | (pivots >= rows) | cast(pivots.shape[-1] > rows, BOOL)
    return fail_if(pivots, is_bad, "the pivots must be row numbers from 1, and at most one a row")
