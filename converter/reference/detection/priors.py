"""SSD's default boxes, as fractions of the image."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


class _Grid:
    def __init__(self, x: Array, image: Array, step_w: float, step_h: float, offset: float) -> None:
        require(x.ndim == image.ndim == 4, "Input and Image must have rank 4")
        self.image_size = np.array([image.shape[3], image.shape[2]], x.dtype)
        self.steps = np.array([step_w, step_h], x.dtype)
        if not self.steps.all():
            self.steps = self.image_size / np.array([x.shape[3], x.shape[2]], x.dtype)
        rows, columns = np.indices(x.shape[2:], x.dtype)
        self.centres = (np.stack([columns, rows], axis=-1) + offset) * self.steps

    def boxes(self, size: float, ratio: float, shift: Sequence[float] = (0, 0)) -> Array:
        halves = np.array([math.sqrt(ratio), 1 / math.sqrt(ratio)]) * size / 2
        corners = [(self.centres + shift + sign * halves) / self.image_size for sign in (-1, 1)]
        return np.concatenate(corners, axis=-1).astype(self.centres.dtype)


def _finished(boxes: Array, clip: bool, variances: Sequence[float]) -> tuple[Array, Array]:
    require(len(variances) == 4, "it takes 4 variances")
    repeated = np.broadcast_to(np.array(variances, boxes.dtype), boxes.shape)
    return boxes.clip(0, 1) if clip else boxes, repeated


@computes("prior_box")
def prior_box(
    input: Array,
    image: Array,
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
) -> tuple[Array, Array]:
    grid = _Grid(input, image, step_w, step_h, offset)
    ratios: list[float] = []
    for ratio in aspect_ratios:
        if not np.isclose([1, *ratios], ratio, rtol=0, atol=1e-6).any():
            ratios += [ratio, 1 / ratio][: 1 + flip]
    boxes = []
    for i, size in enumerate(min_sizes):
        oblong = [grid.boxes(size, ratio) for ratio in ratios]
        larger = [grid.boxes(math.sqrt(size * max_sizes[i]), 1)] if max_sizes else []
        boxes.append(grid.boxes(size, 1))
        boxes += larger + oblong if min_max_aspect_ratios_order else oblong + larger
    return _finished(np.stack(boxes, axis=2), clip, variances)


@computes("density_prior_box")
def density_prior_box(
    input: Array,
    image: Array,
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
) -> tuple[Array, Array]:
    grid = _Grid(input, image, step_w, step_h, offset)
    cell = int(grid.steps.sum() / 2)
    layers = []
    for size, density in zip(fixed_sizes, densities, strict=True):
        part = cell // density
        shifts = [(part - cell) / 2 + i * part for i in range(density)]
        for ratio, down, across in product(fixed_ratios, shifts, shifts):
            layers.append(grid.boxes(size, ratio, (across, down)))
    boxes = np.stack(layers, axis=2)
    boxes[..., :2], boxes[..., 2:] = boxes[..., :2].clip(min=0), boxes[..., 2:].clip(max=1)
    return _finished(boxes.reshape(-1, 4) if flatten_to_2d else boxes, clip, variances)
