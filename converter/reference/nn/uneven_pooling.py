"""Pooling to a fixed size from any input: spatial pyramids, and fractional windows."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import INT32, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes

_LOWEST = np.finfo(np.float32).min


@computes("spp")
def spp(x: Array, *, pyramid_height: int, pooling_type: Literal["max", "avg"]) -> Array:
    require(pyramid_height >= 1, "the pyramid has no level")
    levels = []
    for count in (2**level for level in range(pyramid_height)):
        y = np.empty((*x.shape[:2], count, count), x.dtype)
        rows, columns = (_equal_ranges(size, count) for size in x.shape[2:])
        for i, j in np.ndindex(count, count):
            (top, bottom), (left, right) = rows[i], columns[j]
            window = x[:, :, top : max(bottom, 0), left : max(right, 0)]
            if pooling_type == "max":
                y[:, :, i, j] = window.max((2, 3), initial=_LOWEST)
            else:
                y[:, :, i, j] = window.sum((2, 3), np.float64) / ((bottom - top) * (right - left))
        levels.append(y.reshape(len(x), x.shape[1] * count * count))
    return np.concatenate(levels, axis=1)


def _equal_ranges(size: int, count: int) -> list[tuple[int, int]]:
    length = math.ceil(size / count)
    padding = math.ceil((length * count - size) / 2)
    edges = [k * length - padding for k in range(count + 1)]
    return [(max(start, 0), min(end, size)) for start, end in pairwise(edges)]


@computes("fractional_max_pool2d", "fractional_max_pool3d")
def fractional_max_pool(
    x: Array,
    *,
    output_size: Sequence[int],
    kernel_size: Sequence[int] = (),
    random_u: float = 0.0,
    return_mask: bool = True,
) -> tuple[Array, Array]:
    u = np.float32(random_u or np.random.default_rng().random())
    sizes = x.shape[2:]
    columns = zip(sizes, output_size, kernel_size or [0] * len(sizes), strict=True)
    axes = [_fractional_slices(u, *column) for column in columns]
    y = np.full((*x.shape[:2], *output_size), _LOWEST, np.float64)
    mask = np.full(y.shape, -1, INT32)
    planes = x.reshape(*x.shape[:2], math.prod(sizes))
    numbers = np.arange(math.prod(sizes)).reshape(sizes)
    for place in np.ndindex(*output_size):
        best, where = y[(..., *place)], mask[(..., *place)]
        for number in numbers[tuple(axis[i] for axis, i in zip(axes, place, strict=True))].flat:
            wins = planes[..., number] > best
            best[wins], where[wins] = planes[..., number][wins], number
    return y.astype(x.dtype), mask


def _fractional_slices(u: np.float32, size: int, count: int, kernel: int) -> list[slice]:
    require(size >= count - 1 + kernel, "X is too small for the output")
    step = np.float32(size - kernel) / np.float32(max(count - bool(kernel), 1))
    if not kernel:
        whole = size // count
        u *= min((whole + 2) / step - 1, (size + 1 - whole) / step - (count - 1))
    edges = [int((k + u) * step) - int(u * step) for k in range(count + 1)]
    return [slice(start, start + kernel if kernel else end) for start, end in pairwise(edges)]
