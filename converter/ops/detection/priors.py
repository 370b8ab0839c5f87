"""SSD's default boxes, as fractions of the image."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import is_float
from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import LIST_ITEMS, require_at_most
from paddleops.converter.ops import lowers
from paddleops.converter.ops.detection.boxes import cell_positions
from paddleops.converter.toolkit import (
    Value,
    broadcast_to,
    cast,
    constant,
    op,
    reshape,
    transpose,
    unsqueeze,
)


@lowers("prior_box")
def prior_box(
    input: Value,
    image: Value,
    *,
    min_sizes: Sequence[float],
    max_sizes: Sequence[float] = (),
    aspect_ratios: Sequence[float] = (),
    variances: Sequence[float],
    flip: bool = True,
    clip: bool = True,
    step_w: float = 0.0,
    step_h: float = 0.0,
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
) -> tuple[Value, Value]:
    require(min_sizes, "min_sizes cannot be empty")
    require(len(max_sizes) in (0, len(min_sizes)), "max_sizes must be as many as min_sizes")
    require(min([*min_sizes, *max_sizes, *aspect_ratios]) > 0, "sizes and ratios must be above 0")
    roots = np.sqrt(_all_ratios(aspect_ratios, flip))
    sides = []
    for position, size in enumerate(min_sizes):
        shapes = [(size * root, size / root) for root in roots]
        if max_sizes:
            larger = np.sqrt(size * max_sizes[position])
            shapes.insert(1 if min_max_aspect_ratios_order else len(shapes), (larger, larger))
        sides += shapes
    steps = _steps(input, image, step_w, step_h)
    boxes = _laid_out(input, image, steps, offset, constant(_around_origin(sides), input.dtype))
    return _with_variances(op.Clip(boxes, 0, 1) if clip else boxes, variances)


def _all_ratios(given: Sequence[float], flip: bool) -> list[float]:
    ratios = [1.0]
    for ratio in given:
        if all(abs(ratio - known) >= 1e-6 for known in ratios):
            ratios += [ratio, 1 / ratio] if flip else [ratio]
    return ratios


@lowers("density_prior_box")
def density_prior_box(
    input: Value,
    image: Value,
    *,
    densities: Sequence[int],
    fixed_sizes: Sequence[float],
    fixed_ratios: Sequence[float],
    variances: Sequence[float],
    clip: bool = True,
    flatten_to_2d: bool = False,
    step_w: float = 0.0,
    step_h: float = 0.0,
    offset: float = 0.5,
) -> tuple[Value, Value]:
    require(fixed_sizes and fixed_ratios, "fixed_sizes and fixed_ratios cannot be empty")
    require(len(densities) == len(fixed_sizes), "densities must be as many as fixed_sizes")
    require(min(*densities, *fixed_sizes, *fixed_ratios) > 0, "all must be above 0")
    count = len(fixed_ratios) * sum(density**2 for density in densities)
    require_at_most(count, LIST_ITEMS, "boxes in a cell")
    table = np.array(
        [
            (size * root, size / root, column + 0.5, row + 0.5, density)
            for size, density in zip(fixed_sizes, densities, strict=True)
            for root in np.sqrt(fixed_ratios)
            for row, column in np.ndindex(density, density)
        ]
    )
    sides, places, divisors = np.split(table, [2, 4], axis=1)
    steps = _steps(input, image, step_w, step_h)
    # Paddle keeps the cell and its parts in whole pixels.
    cell = op.Floor(op.ReduceSum(steps) * 0.5)
    shifts = op.Floor(cell / divisors) * np.tile(places, 2) - cell * 0.5
    boxes = _laid_out(input, image, steps, offset, shifts + _around_origin(sides))
    if clip:
        boxes = op.Clip(boxes, 0, 1)
    else:
        boxes = op.Min(op.Max(boxes, [0, 0, -np.inf, -np.inf]), [np.inf, np.inf, 1, 1])
    return _with_variances(reshape(boxes, [-1, 4]) if flatten_to_2d else boxes, variances)


def _around_origin(sides: Sequence[tuple[float, float]] | np.ndarray) -> np.ndarray:
    return np.tile(sides, 2) * [-0.5, -0.5, 0.5, 0.5]


def _steps(input: Value, image: Value, step_w: float, step_h: float) -> Value:
    require(input.rank == image.rank == 4, "Input and Image must have rank 4")
    require(is_float(input.dtype), f"Input must have a float dtype, not {input.dtype}")
    if step_w and step_h:
        return constant([step_w, step_h], input.dtype)
    return cast(image.shape[:1:-1], input.dtype) / cast(input.shape[:1:-1], input.dtype)


def _laid_out(input: Value, image: Value, steps: Value, offset: float, shapes: Value) -> Value:
    """[height, width, shapes, 4]: each shape about each cell's centre."""
    centres = (transpose(cell_positions(input), [1, 2, 0]) + offset) * steps
    corners = unsqueeze(op.Concat(centres, centres, axis=-1), 2) + shapes
    return corners / cast(image.shape[:1:-1] * 2, input.dtype)


def _with_variances(boxes: Value, variances: Sequence[float]) -> tuple[Value, Value]:
    require(len(variances) == 4, f"variances must have 4 entries, not {len(variances)}")
    return boxes, broadcast_to(constant(variances, boxes.dtype), boxes.shape)
