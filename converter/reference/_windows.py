"""A window that slides over an array, which convolutions and pools share."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require


def to_channels_first(x: Array, layout: str) -> Array:
    return np.moveaxis(x, -1, 1) if layout.upper().endswith("C") else x


def from_channels_first(x: Array, layout: str) -> Array:
    return np.moveaxis(x, 1, -1) if layout.upper().endswith("C") else x


def padding_pairs(
    sizes: Sequence[int],
    kernel: Sequence[int],
    strides: Sequence[int],
    paddings: Sequence[int] | None,
    algorithm: str,
) -> list[tuple[int, int]]:
    """(before, after) for each spatial axis."""
    if algorithm == "SAME":
        totals = [
            max((math.ceil(size / stride) - 1) * stride + k - size, 0)
            for size, k, stride in zip(sizes, kernel, strides, strict=True)
        ]
        return [(total // 2, total - total // 2) for total in totals]
    if algorithm == "VALID" or paddings is None:
        return [(0, 0)] * len(sizes)
    require(len(paddings) in (len(sizes), 2 * len(sizes)), "paddings has the wrong length")
    return [(pads[0], pads[-1]) for pads in np.reshape(paddings, (len(sizes), -1)).tolist()]


def geometry(
    sizes: Sequence[int],
    kernel: Sequence[int],
    strides: Sequence[int] | None,
    paddings: Sequence[int] | None,
    dilations: Sequence[int] | None,
    algorithm: str = "EXPLICIT",
) -> tuple[Sequence[int], Sequence[int], list[tuple[int, int]]]:
    """The strides, dilations and padding that a convolution really uses."""
    ones = [1] * len(sizes)
    strides = ones if strides is None else strides
    dilations = ones if dilations is None or algorithm == "SAME" else dilations
    return strides, dilations, padding_pairs(sizes, kernel, strides, paddings, algorithm)


def patches(
    x: Array,
    kernel: Sequence[int],
    strides: Sequence[int],
    dilations: Sequence[int],
    writeable: bool = False,
) -> Array:
    """A view of [N, C, *sizes] as [N, C, *positions, *kernel]."""
    require(len(strides) == len(kernel) and min(strides) >= 1, "strides do not fit the kernel")
    spans = [dilation * (k - 1) + 1 for k, dilation in zip(kernel, dilations, strict=True)]
    view = sliding_window_view(x, spans, axis=tuple(range(2, x.ndim)), writeable=writeable)
    steps = [slice(None, None, step) for step in (1, 1, *strides, *dilations)]
    return view[tuple(steps)]


def add_patches(
    taps: Array,
    sizes: Sequence[int],
    strides: Sequence[int],
    dilations: Sequence[int],
    pads: Sequence[tuple[int, int]],
) -> Array:
    """[N, C, *sizes]: the sum of windows given as [N, C, *kernel, *positions]."""
    spatial = len(sizes)
    kernel = taps.shape[2 : 2 + spatial]
    total = np.pad(np.zeros([*taps.shape[:2], *sizes], taps.dtype), [(0, 0), (0, 0), *pads])
    windows = patches(total, kernel, strides, dilations, writeable=True)
    require(windows.shape[2 : 2 + spatial] == taps.shape[2 + spatial :], "the windows do not fit")
    for tap in np.ndindex(kernel):
        windows[(..., *tap)] += taps[(slice(None), slice(None), *tap)]
    inside = (slice(before, before + size) for (before, _), size in zip(pads, sizes, strict=True))
    return total[(slice(None), slice(None), *inside)]
