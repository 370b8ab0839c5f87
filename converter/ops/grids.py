"""Sampling grids. A point is (x, y) or (x, y, z), with the input's edges at -1 and 1."""

import itertools
from collections.abc import Sequence
from functools import reduce
from typing import Literal

from paddleops.converter.dtypes import FLOAT64, INT64, is_float
from paddleops.converter.errors import require
from paddleops.converter.graph import (
    Dim,
    Value,
    arange,
    broadcast_to,
    cast,
    filled,
    move_axis,
    op,
    product,
    require_equal,
    reshape,
    unsqueeze,
)
from paddleops.converter.ops import lowers
from paddleops.converter.ops.operands import widened


@lowers("affine_grid", keeps_lod="theta")
def affine_grid(theta: Value, output_shape: Sequence[Dim], *, align_corners: bool = True) -> Value:
    require(len(output_shape) in (4, 5), "output_shape must have 4 or 5 entries")
    sizes = output_shape[2:]
    spatial, message = len(sizes), f"Theta must be [N, {len(sizes)}, {len(sizes) + 1}]"
    require(theta.rank == 3, message)
    for size, wanted in zip(theta.shape[1:], (spatial, spatial + 1), strict=True):
        theta = require_equal(theta, size, wanted, message)
    coordinates = [filled([*sizes, 1], 1, theta.dtype)]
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
        return op.GridSample(x, grid, **options, shape=shape)

    wide = widened(x)
    points = reshape(cast(grid, wide.dtype), [grid.shape[0], 1, product(shape[2:]), x.rank - 2])
    places = [
        _places(op.Gather(points, coordinate, axis=3), size, padding_mode, align_corners)
        for coordinate, size in zip(reversed(range(x.rank - 2)), x.shape[2:], strict=True)
    ]
    if mode == "nearest":
        if ties == "away" and x.rank == 5:
            # The releases that round so also test a volume's bounds before they round.
            places = list(map(_outside_unless_within, places, x.shape[2:]))
        y = _sampled(wide, [_rounded(place, ties) for place in places])
    else:
        y = _blended(wide, places)
    return cast(reshape(y, shape), x.dtype)


def _places(coordinates: Value, size: Dim, padding_mode: str, align_corners: bool) -> Value:
    """Coordinates in elements, brought inside the axis unless zeros surround it."""
    last, margin = cast(size - 1, coordinates.dtype), 0 if align_corners else 0.5
    extent = last + 2 * margin
    places = (coordinates + 1) * (extent * 0.5) - margin
    if padding_mode == "reflection":
        distance, period = op.Abs(places + margin), op.Max(extent * 2, 1)
        phase = distance - op.Floor(distance / period) * period
        places = op.Min(phase, period - phase) - margin
    return places if padding_mode == "zeros" else op.Min(op.Max(places, 0), last)


def _outside_unless_within(places: Value, size: Dim) -> Value:
    return op.Where((places >= 0) & (places <= cast(size - 1, places.dtype)), places, -1)


def _rounded(places: Value, ties: str) -> Value:
    even = op.Round(places)
    if ties == "even":
        return even
    return op.Where(op.Equal(op.Abs(places - even), 0.5), places + op.Sign(places) * 0.5, even)


def _blended(x: Value, places: Sequence[Value]) -> Value:
    lows = [op.Floor(place) for place in places]
    neighbours = [
        [(low, low + 1 - place), (low + 1, place - low)]
        for low, place in zip(lows, places, strict=True)
    ]
    terms = [
        _sampled(x, [index for index, _ in corner]) * reduce(op.Mul, (w for _, w in corner))
        for corner in itertools.product(*neighbours)
    ]
    return reduce(op.Add, terms)


def _sampled(x: Value, indices: Sequence[Value]) -> Value:
    """[N, C, points] at whole-numbered places of shape [N, 1, points], and 0 outside x."""
    is_inside = reduce(
        op.And,
        (
            (i >= 0) & (i < cast(size, x.dtype))
            for i, size in zip(indices, x.shape[2:], strict=True)
        ),
    )
    offsets: Dim = 0
    for index, size in zip(indices, x.shape[2:], strict=True):
        offsets = offsets * size + cast(op.Where(is_inside, index, 0), INT64)
    planes = reshape(x, [*x.shape[:2], product(x.shape[2:])])
    everywhere = broadcast_to(cast(offsets, INT64), [*x.shape[:2], is_inside.shape[2]])
    return op.Where(is_inside, op.GatherElements(planes, everywhere, axis=2), 0)
