"""Sampling grids."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


@computes("affine_grid", keeps_lod="theta")
def affine_grid(theta: Array, output_shape: Sequence[int], *, align_corners: bool = True) -> Array:
    sizes = output_shape[2:]
    require(theta.shape[1:] == (len(sizes), len(sizes) + 1), "Theta does not fit output_shape")
    reaches = [1 if align_corners and size > 1 else 1 - 1 / size for size in sizes]
    lines = [np.linspace(-reach, reach, size) for reach, size in zip(reaches, sizes, strict=True)]
    points = np.stack([*np.meshgrid(*lines, indexing="ij")[::-1], np.ones(sizes)], axis=-1)
    return np.einsum("...j,nij->n...i", points, theta).astype(theta.dtype)


@computes("grid_sample", keeps_lod="x")
def grid_sample(
    x: Array,
    grid: Array,
    *,
    mode: Literal["bilinear", "nearest"] = "bilinear",
    padding_mode: Literal["zeros", "border", "reflection"] = "zeros",
    align_corners: bool = True,
    ties: Literal["even", "away"] = "even",
) -> Array:
    require(grid.shape[-1] == x.ndim - 2, f"a point must have {x.ndim - 2} entries")
    points = grid[..., ::-1].astype(np.promote_types(grid.dtype, np.float32))
    sizes = np.array(x.shape[2:], points.dtype)
    low, high = (sizes * 0, sizes - 1) if align_corners else (sizes * 0 - 0.5, sizes - 0.5)
    places = (points + 1) * ((high - low) / 2) + low
    if padding_mode == "reflection":
        length = np.maximum(high - low, 1)
        flips, rest = np.divmod(np.abs(places - low), length)
        places = np.where(flips % 2, length - rest, rest) + low
    if padding_mode != "zeros":
        places = np.clip(places, 0, sizes - 1)

    if mode == "nearest":
        away = np.trunc(places.astype(float) + np.copysign(0.5, places))
        y = _at(x, np.rint(places) if ties == "even" else away)
        if ties == "away" and x.ndim == 5:  # those releases test the bounds before they round
            y = np.where(((places < 0) | (places > sizes - 1)).any(axis=-1, keepdims=True), 0, y)
    else:
        y = np.zeros((*grid.shape[:-1], x.shape[1]))
        for corner in np.ndindex(*[2] * len(sizes)):
            neighbours = np.floor(places) + corner
            y += _at(x, neighbours) * np.prod(1 - np.abs(places - neighbours), -1, keepdims=True)
    return np.moveaxis(y, -1, 1).astype(x.dtype)


def _at(x: Array, places: Array) -> Array:
    """[N, *points, C]: x at whole-numbered places, and 0 outside it."""
    is_inside = ((places >= 0) & (places < x.shape[2:])).all(axis=-1, keepdims=True)
    indices = np.moveaxis(np.where(is_inside, places, 0).astype(int), -1, 0)
    images = np.arange(len(x)).reshape(-1, *[1] * (x.ndim - 2))
    return np.where(is_inside, np.moveaxis(x, 1, -1)[(images, *indices)], 0)
