"""Sampling grids. A point is (x, y) or (x, y, z), with the input's edges at -1 and 1."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from paddleops.converter.base.dtypes import FLOAT64, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._dtypes import widen
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    broadcast_to,
    cast,
    full,
    move_axis,
    op,
    product,
    require_equal,
    reshape,
    unsqueeze,
)
from paddleops.converter.toolkit.grid_sample import sample_grid

_OUTSIDE = 4  # a coordinate that lies outside an input of any size, as do its neighbours


@lowers("affine_grid", keeps_lod="theta")
def affine_grid(theta: Value, output_shape: Sequence[Dim], *, align_corners: bool = True) -> Value:
    require(len(output_shape) in (4, 5), "output_shape must have 4 or 5 entries")
    sizes = output_shape[2:]
    spatial, message = len(sizes), f"Theta must be [N, {len(sizes)}, {len(sizes) + 1}]"
    require(theta.rank == 3, message)
    for size, wanted in zip(theta.shape[1:], (spatial, spatial + 1), strict=True):
        theta = require_equal(theta, size, wanted, message)
    coordinates = [full([*sizes, 1], 1, theta.dtype)]
    for axis, size in enumerate(sizes):
        length = cast(size, theta.dtype)
        extent = op.Max(length - 1, 1) if align_corners else length
        line = (arange(size, theta.dtype) * 2 - (length - 1)) / extent
        coordinates.insert(
            0, broadcast_to(unsqueeze(line, *range(1, spatial - axis + 1)), [*sizes, 1])
        )
    points = reshape(op.Concat(*coordinates, axis=-1), [1, product(sizes), spatial + 1])
    return reshape(points @ move_axis(theta, 2, 1), [theta.shape[0], *sizes, spatial])


@lowers("grid_sample", keeps_lod="x")
def grid_sample(
    x: Value,
    grid: Value,
    *,
    mode: Literal["bilinear", "nearest"] = "bilinear",
    padding_mode: Literal["zeros", "border", "reflection"] = "zeros",
    align_corners: bool = True,
    ties: Literal["even", "away"] = "even",
) -> Value:
    require(x.rank in (4, 5) and x.rank == grid.rank, "X and Grid must both have rank 4, or 5")
    require(is_float(x.dtype) and x.dtype == grid.dtype, "X and Grid must have one float dtype")
    grid = require_equal(
        grid, grid.shape[-1], x.rank - 2, f"a point must have {x.rank - 2} entries"
    )
    shape = [*x.shape[:2], *grid.shape[1:-1]]
    # GridSample rounds to even, and does so before it reflects.
    rounds_alike = mode == "bilinear" or (ties == "even" and padding_mode != "reflection")
    if x.rank == 4 and x.dtype != FLOAT64 and rounds_alike:
        options = {"mode": mode, "padding_mode": padding_mode, "align_corners": int(align_corners)}
        return _with_any_points(
            partial(op.GridSample, x, **options, shape=shape), grid, mode, padding_mode
        )
    return cast(sample_grid(widen(x), grid, mode, padding_mode, align_corners, ties), x.dtype)


def _with_any_points(
    sample: Callable[[Value], Value], grid: Value, mode: str, padding_mode: str
) -> Value:
    """GridSample takes a point that is NaN, infinite or huge for some pixel.

    A point with no place gives NaN in Paddle, or 0 if the mode is nearest.
    """
    near = grid if padding_mode == "reflection" else op.Clip(grid, -_OUTSIDE, _OUTSIDE)
    # A border gives infinity a place. The difference is 0 where there is one, and else NaN.
    lost = near - near if padding_mode == "border" else grid - grid
    y = sample(op.Where(lost < 1, near, 0))
    lost = unsqueeze(op.Gather(lost, 0, axis=3) + op.Gather(lost, 1, axis=3), 1)
    return y + lost if mode == "bilinear" else op.Where(lost < 1, y, 0)
