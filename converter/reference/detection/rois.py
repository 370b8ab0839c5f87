"""Pooling the regions of a feature map to one size."""

import math
from collections.abc import Callable

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.detection.boxes import image_of_each, image_offsets, rounded
from paddleops.converter.reference.ragged import Ragged


def owners_of(x: Array, boxes: Ragged, counts: Array | None) -> Array:
    """The image of each box."""
    offsets = image_offsets(boxes, counts)
    require(len(offsets) - 1 == len(x), "X and ROIs must have the same number of images")
    return image_of_each(offsets)


def each_roi(
    pool: Callable[[Array, Array], Array],
    x: Array,
    boxes: Ragged,
    counts: Array | None,
    shape: tuple[int, int, int],
) -> Array:
    result = np.empty((len(boxes.data), *shape), x.dtype)
    for row, image in enumerate(owners_of(x, boxes, counts)):
        result[row] = pool(x[image], boxes.data[row])
    return result


@computes("lengths_from_offsets")
def lengths_from_offsets(offsets: Array) -> Array:
    return np.diff(offsets.ravel())


@computes("roi_align")
def roi_align(
    x: Array,
    boxes: Ragged,
    boxes_num: Array | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
    nan_if_empty: bool = True,
) -> Array:
    def weights(start: Array, end: Array, bins: int, size: int) -> tuple[Array, Array]:
        """The pixels that are sampled on one axis, and each one's share in each bin."""
        step = (end - start if aligned else np.maximum(end - start, 1)) / bins
        samples = sampling_ratio if sampling_ratio > 0 else max(math.ceil(step), 0)
        within_bin = (np.arange(samples, dtype=x.dtype) + 0.5) * step / samples
        places = start + step * np.arange(bins, dtype=x.dtype)[:, None] + within_bin
        distances = np.abs(places.clip(0, size - 1)[..., None] - np.arange(size, dtype=x.dtype))
        is_near = (places >= -1) & (places <= size)
        shares = ((1 - distances).clip(min=0) * is_near[..., None]).sum(1) / max(samples, 1)
        used = np.flatnonzero(shares.any(0))
        return used, shares[:, used]

    def pool(image: Array, box: Array) -> Array:
        left, top, right, bottom = box * spatial_scale - (0.5 if aligned else 0)
        rows, down = weights(top, bottom, pooled_height, image.shape[1])
        columns, across = weights(left, right, pooled_width, image.shape[2])
        if aligned and sampling_ratio <= 0 and not (right > left and bottom > top):
            return np.array(np.nan if nan_if_empty else 0)  # the mean of no samples
        return down @ image[:, rows[:, None], columns] @ across.T

    return each_roi(pool, x, boxes, boxes_num, (x.shape[1], pooled_height, pooled_width))


def _bins(step: Array, count: int, shift: Array, origin: Array, size: int) -> list[slice]:
    """The pixels that each bin touches. Rounding comes after `shift`, and before `origin`."""
    bounds = np.arange(count + 1, dtype=step.dtype) * step + shift
    ends = (np.stack([np.floor(bounds[:-1]), np.ceil(bounds[1:])], axis=1) + origin).clip(0, size)
    return [slice(int(start), int(end)) for start, end in ends]


@computes("roi_pool")
def roi_pool(
    x: Array,
    boxes: Ragged,
    boxes_num: Array | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
) -> Array:
    shape = (x.shape[1], pooled_height, pooled_width)

    def bins(start: Array, end: Array, count: int, size: int) -> list[slice]:
        step = np.maximum(end - start + 1, 1) / count
        return _bins(step, count, np.zeros_like(step), start, size)

    def pool(image: Array, box: Array) -> Array:
        left, top, right, bottom = rounded(box * spatial_scale)
        result, across = np.zeros(shape, x.dtype), bins(left, right, pooled_width, x.shape[3])
        for i, rows in enumerate(bins(top, bottom, pooled_height, x.shape[2])):
            for j, columns in enumerate(across):
                if (cells := image[:, rows, columns]).size:
                    result[:, i, j] = cells.max((1, 2))
        return result

    return each_roi(pool, x, boxes, boxes_num, shape)


@computes("psroi_pool")
def psroi_pool(
    x: Array,
    boxes: Ragged,
    boxes_num: Array | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    output_channels: int = 1,
    spatial_scale: float = 1.0,
) -> Array:
    shape = (output_channels, pooled_height, pooled_width)

    def bins(first: Array, last: Array, count: int, size: int) -> list[slice]:
        start, end = first * spatial_scale, (last + 1) * spatial_scale
        return _bins(np.maximum(end - start, 0.1) / count, count, start, np.zeros_like(start), size)

    def pool(image: Array, box: Array) -> Array:
        left, top, right, bottom = rounded(box)
        planes, result = image.reshape(*shape, *x.shape[2:]), np.zeros(shape, x.dtype)
        across = bins(left, right, pooled_width, x.shape[3])
        for i, rows in enumerate(bins(top, bottom, pooled_height, x.shape[2])):
            for j, columns in enumerate(across):
                if (cells := planes[:, i, j, rows, columns]).size:
                    result[:, i, j] = cells.mean((1, 2))
        return result

    return each_roi(pool, x, boxes, boxes_num, shape)
