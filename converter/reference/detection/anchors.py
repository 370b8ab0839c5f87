"""Boxes laid over a feature map."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from paddleops.converter.base.dtypes import Array, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


@computes("anchor_generator")
def anchor_generator(
    x: Array,
    *,
    anchor_sizes: Sequence[float],
    aspect_ratios: Sequence[float],
    variances: Sequence[float],
    stride: Sequence[float] = (16, 16),
    offset: float = 0.5,
) -> tuple[Array, Array]:
    def as_paddle_holds(given: float | Sequence[float]) -> Array:
        return np.array(given, np.float32).astype(x.dtype)

    require(x.ndim == 4 and is_float(x.dtype), "Input must have rank 4 and a float dtype")
    require(len(variances) == 4 and len(stride) == 2, "it takes 4 variances and 2 strides")
    require(anchor_sizes and aspect_ratios, "anchor_sizes and aspect_ratios cannot be empty")
    require(min(*anchor_sizes, *aspect_ratios, *variances, *stride) > 0, "all must be above 0")
    step_x, step_y = as_paddle_holds(stride)
    rows, columns = np.indices(x.shape[2:], x.dtype)
    centre_x = columns * step_x + as_paddle_holds(offset) * (step_x - 1)
    centre_y = rows * step_y + as_paddle_holds(offset) * (step_y - 1)
    boxes = []
    for ratio, size in product(as_paddle_holds(aspect_ratios), as_paddle_holds(anchor_sizes)):
        base_width = x.dtype.type(_round_half_up(np.sqrt(step_x * step_y / ratio)))
        base_height = _round_half_up(base_width * ratio)
        half_x = (size / step_x * base_width - 1) / 2
        half_y = (size / step_y * base_height - 1) / 2
        corners = [centre_x - half_x, centre_y - half_y, centre_x + half_x, centre_y + half_y]
        boxes.append(np.stack(corners, axis=-1))
    anchors = np.stack(boxes, axis=2).astype(x.dtype)
    return anchors, np.broadcast_to(as_paddle_holds(variances), anchors.shape)


def _round_half_up(number: float) -> int:
    return math.floor(float(number) + 0.5)
