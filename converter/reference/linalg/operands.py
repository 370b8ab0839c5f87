"""Checks of the operands of factorisations."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require


def as_matrices(x: Array) -> Array:
    require(x.dtype in (np.float32, np.float64), f"it needs float32 or float64, not {x.dtype}")
    require(x.ndim >= 2, f"it needs matrices, not rank {x.ndim}")
    return x.astype(np.float64)


def as_square(x: Array) -> Array:
    x = as_matrices(x)
    require(x.shape[-2] == x.shape[-1], "the matrices must be square")
    return x


def as_finite(x: Array) -> Array:
    require(np.isfinite(x).all(), "a matrix holds NaN or infinity")
    return x


def row_orders(pivots: Array, x: Array) -> Array:
    """For each packed LU in x, the row of the original matrix that each of its rows came from."""
    rows = x.shape[-2]
    require(pivots.dtype == np.int32, f"the pivots must be int32, not {pivots.dtype}")
    require(pivots.shape[:-1] == x.shape[:-2], "each matrix needs one vector of pivots")
    require(((pivots >= 1) & (pivots <= rows)).all(), "the pivots must be row numbers from 1")
    orders = np.broadcast_to(np.arange(rows), x.shape[:-1]).copy()
    for index in np.ndindex(x.shape[:-2]):
        order = orders[index]
        for row, other in enumerate(pivots[index] - 1):
            order[[row, other]] = order[[other, row]]
    return orders
