"""Resizing, one axis at a time."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import from_channels_first, to_channels_first

Method = Literal["nearest", "linear", "bilinear", "trilinear", "bicubic"]


def interpolate(
    method: Method,
    antialias: bool,
    x: Array,
    out_size: Sequence[int] | None,
    size_tensor: Sequence[int] = (),
    scale_tensor: Sequence[float] | None = None,
    *,
    data_format: str = "NCHW",
    out_d: int = 0,
    out_h: int = 0,
    out_w: int = 0,
    scale: Sequence[float] = (),
    interp_method: Method | None = None,
    align_corners: bool = True,
    align_mode: int = 1,
    scale_sets_step: bool = True,
    float32_scale: bool = False,
) -> Array:
    method = interp_method or method
    y = to_channels_first(x, data_format)
    sizes = np.array(y.shape[2:], np.float32 if float32_scale else np.float64)
    scales = np.array(() if size_tensor else scale_tensor or scale, sizes.dtype)
    counts = sizes * scales if scales.size else np.array([out_d, out_h, out_w][-len(sizes) :])
    counts = np.array(size_tensor or out_size or counts, np.int64)
    require(len(counts) == len(sizes) and counts.min() >= 1, "the output size does not fit X")
    if (counts == sizes).all():
        return x

    if align_corners:
        steps = (sizes - 1) / np.maximum(counts - 1, 1)
    else:
        steps = 1 / scales.astype(float) if scales.size and scale_sets_step else sizes / counts
    lone_has_step = antialias or (method in ("linear", "trilinear") and not float32_scale)
    steps = np.where((counts > 1) | (lone_has_step and not align_corners), steps, 0)
    if x.dtype == np.uint8 and method != "nearest":
        require(method != "bicubic" and not antialias, "it cannot resize bytes")
        is_centred = not align_corners and align_mode == 0
        first = (
            np.float64 if is_centred and method != "trilinear" and not float32_scale else np.float32
        )
        precisions = [first, np.float32, np.float32][: len(counts)]
        places = [
            np.maximum(_places(np.arange(count, dtype=precision), step, is_centred), 0)
            for count, step, precision in zip(
                counts, steps.astype(np.float32), precisions, strict=True
            )
        ]
        if method == "linear" and not float32_scale:
            places = [np.floor(places[0])]
        return from_channels_first(_sum_of_corners(y, places), data_format).astype(x.dtype)
    for axis, (count, step) in enumerate(zip(counts, steps.astype(np.float32), strict=True), 2):
        outputs = np.arange(count, dtype=np.float32)
        if antialias:
            y = _antialiased(y, axis, outputs, float(step), method)
        elif method == "nearest":
            places = (outputs * step).astype(float) + (0.5 if align_corners else 0)
            y = y.take(places.astype(int), axis, mode="clip")
        elif method == "bicubic":
            y = _cubic(y, axis, _places(outputs.astype(float), step, not align_corners))
        else:
            y = _linear(y, axis, _places(outputs, step, not align_corners and align_mode == 0))
    return from_channels_first(y, data_format).astype(x.dtype, copy=False)


for _method in ("nearest", "linear", "bilinear", "trilinear", "bicubic"):
    computes(f"{_method}_interp")(partial(interpolate, _method, False))
computes("interp_antialias")(partial(interpolate, "bilinear", True))


def _places(outputs: Array, step: np.float32, is_centred: bool) -> Array:
    return (outputs + 0.5) * step - 0.5 if is_centred else outputs * step


def _weighted(x: Array, axis: int, indices: Array, weights: Array) -> Array:
    taken = x.take(indices.astype(int), axis, mode="clip")
    return taken * weights.reshape(-1, *[1] * (x.ndim - axis - 1))


def _linear(x: Array, axis: int, places: Array) -> Array:
    fraction, low = np.modf(np.maximum(places, 0))
    return _weighted(x, axis, low, 1 - fraction) + _weighted(x, axis, low + 1, fraction)


def _sum_of_corners(x: Array, places: Sequence[Array]) -> Array:
    """In float32 and in Paddle's order, for a result that will be truncated."""
    total = np.zeros((), np.float32)
    for corner in np.ndindex(*[2] * len(places)):
        term = x.astype(np.float32)
        for axis, side in enumerate(corner[::-1] if len(places) == 2 else corner):
            fraction, low = np.modf(places[axis].astype(np.float32))
            term = _weighted(term, axis + 2, low + side, fraction if side else 1 - fraction)
        total = total + term
    return total


def _cubic(x: Array, axis: int, places: Array) -> Array:
    taps = [np.floor(places) + offset for offset in (-1, 0, 1, 2)]
    return np.sum([_weighted(x, axis, tap, _keys(tap - places, -0.75)) for tap in taps], axis=0)


def _antialiased(x: Array, axis: int, outputs: Array, step: float, method: Method) -> Array:
    centres = (outputs.astype(float) + 0.5) * step
    offsets = (np.arange(x.shape[axis])[:, None] + 0.5 - centres) / max(step, 1)
    weights = _keys(offsets, -0.5) if method == "bicubic" else np.maximum(1 - np.abs(offsets), 0)
    return np.moveaxis(np.moveaxis(x, axis, -1) @ (weights / weights.sum(axis=0)), -1, axis)


def _keys(offsets: Array, a: float) -> Array:
    """Keys' cubic convolution kernel."""
    t = np.abs(offsets)
    near, far = np.polyval([a + 2, -a - 3, 0, 1], t), np.polyval([a, -5 * a, 8 * a, -4 * a], t)
    return np.select([t <= 1, t < 2], [near, far])
