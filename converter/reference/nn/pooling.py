"""Pooling over sliding or adaptive windows, and its reverse."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import (
    from_channels_first,
    padding_pairs,
    to_channels_first,
)

_LOWEST = float(np.finfo(np.float32).min)
_maximum = partial(np.max, initial=_LOWEST)
_total = partial(np.sum, dtype=np.float64)


class _Window(NamedTuple):
    start: int
    end: int
    padded_length: int

    def of(self, x: Array, axis: int) -> Array:
        return x[(slice(None),) * axis + (slice(self.start, max(self.end, 0)),)]


@computes("pool2d", "pool3d", keeps_lod="x")
def pool(
    x: Array,
    kernel_size: Sequence[int] = (),
    *,
    pooling_type: Literal["max", "avg"],
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    padding_algorithm: Literal["EXPLICIT", "SAME", "VALID"] = "EXPLICIT",
    ceil_mode: bool = False,
    exclusive: bool = True,
    global_pooling: bool = False,
    adaptive: bool = False,
    data_format: str = "NCHW",
    count_overhang: bool = False,
) -> Array:
    y = to_channels_first(x, data_format)
    kernel = y.shape[2:] if global_pooling else kernel_size
    algorithm = "VALID" if global_pooling else padding_algorithm
    axes = pool_windows(y.shape[2:], kernel, strides, paddings, algorithm, ceil_mode, adaptive)
    if pooling_type == "max":
        y = _reduce(y, axes, _maximum)
    elif exclusive or adaptive:
        lengths = [[window.end - window.start for window in axis] for axis in axes]
        y = _reduce(y, axes, _total) / math.prod(np.ix_(*lengths))
    elif count_overhang:
        y = _reduce(y, axes, _total) / math.prod(kernel)
    else:
        lengths = [[window.padded_length for window in axis] for axis in axes]
        y = _reduce(y, axes, _total) / math.prod(np.ix_(*lengths))
    return from_channels_first(y, data_format).astype(x.dtype, copy=False)


@computes("lp_pool2d", keeps_lod="x")
def lp_pool2d(
    x: Array,
    kernel_size: Sequence[int] = (),
    *,
    norm_type: float,
    pooling_type: Literal["lp"] = "lp",
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    padding_algorithm: Literal["EXPLICIT", "SAME", "VALID"] = "EXPLICIT",
    ceil_mode: bool = False,
    exclusive: bool = True,
    global_pooling: bool = False,
    adaptive: bool = False,
    data_format: str = "NCHW",
) -> Array:
    y = to_channels_first(x, data_format)
    kernel = y.shape[2:] if global_pooling else kernel_size
    algorithm = "VALID" if global_pooling else padding_algorithm
    axes = pool_windows(y.shape[2:], kernel, strides, paddings, algorithm, ceil_mode, adaptive)
    if norm_type == np.inf:
        y = _reduce(y, axes, _maximum)
    else:
        y = _reduce(y**norm_type, axes, _total) ** (1 / norm_type)
    return from_channels_first(y, data_format).astype(x.dtype, copy=False)


@computes("max_pool2d_with_index", "max_pool3d_with_index")
def max_pool_with_index(
    x: Array,
    *,
    kernel_size: Sequence[int] = (),
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    global_pooling: bool = False,
    adaptive: bool = False,
    ceil_mode: bool = False,
) -> tuple[Array, Array]:
    sizes = x.shape[2:]
    kernel, paddings = (sizes, None) if global_pooling else (kernel_size, paddings)
    axes = pool_windows(sizes, kernel, strides, paddings, "EXPLICIT", ceil_mode, adaptive)
    y = np.full([*x.shape[:2], *map(len, axes)], _LOWEST, x.dtype)
    indices = np.full(y.shape, -1, np.int32)
    planes = x.reshape(*x.shape[:2], math.prod(sizes))
    for position in np.ndindex(y.shape[2:]):
        spans = [range(axis[i].start, axis[i].end) for axis, i in zip(axes, position, strict=True)]
        if all(spans):
            members = np.ravel_multi_index(np.ix_(*spans), sizes).ravel()
            y[(..., *position)] = planes[..., members].max(axis=-1)
            indices[(..., *position)] = members[planes[..., members].argmax(axis=-1)]
    return y, indices


@computes("unpool")
def unpool(
    x: Array,
    indices: Array,
    output_size: Sequence[int] = (),
    *,
    ksize: Sequence[int],
    strides: Sequence[int] | None = None,
    padding: Sequence[int] | None = None,
    data_format: Literal["NCHW"] = "NCHW",
) -> Array:
    if not any(output_size):
        travel = (np.array(x.shape[2:]) - 1) * (strides or 1)
        output_size = (travel + ksize - 2 * np.array(padding or 0)).tolist()
    flat = (*x.shape[:2], math.prod(x.shape[2:]))
    y = np.zeros([*x.shape[:2], math.prod(output_size)], x.dtype)
    require(((indices >= 0) & (indices < y.shape[2])).all(), "an index lies outside the output")
    np.put_along_axis(y, indices.reshape(flat), x.reshape(flat), axis=2)
    return y.reshape(*x.shape[:2], *output_size)


@computes("unpool3d")
def unpool3d(
    x: Array,
    indices: Array,
    *,
    ksize: Sequence[int],
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    output_size: Sequence[int] = (),
    data_format: Literal["NCDHW"] = "NCDHW",
) -> Array:
    return unpool(x, indices, output_size, ksize=ksize, strides=strides, padding=paddings)


def pool_windows(
    sizes: Sequence[int],
    kernel: Sequence[int],
    strides: Sequence[int] | None,
    paddings: Sequence[int] | None,
    algorithm: str,
    ceil_mode: bool,
    adaptive: bool,
) -> list[list[_Window]]:
    require(len(kernel) == len(sizes), f"the kernel size must have {len(sizes)} entries")
    if adaptive:
        return list(map(_adaptive, sizes, kernel))
    strides = strides or [1] * len(sizes)
    pads = padding_pairs(sizes, kernel, strides, paddings, algorithm)
    return list(map(partial(_sliding, ceil_mode=ceil_mode), sizes, kernel, strides, pads))


def _adaptive(size: int, count: int) -> list[_Window]:
    edges = [(i * size // count, math.ceil((i + 1) * size / count)) for i in range(count)]
    return [_Window(start, end, end - start) for start, end in edges]


def _sliding(
    size: int, kernel: int, stride: int, pads: tuple[int, int], ceil_mode: bool
) -> list[_Window]:
    slack = size + sum(pads) - kernel + (stride - 1 if ceil_mode else 0)
    count = math.trunc(slack / stride) + 1
    require(count >= 1, "the output size is below 1")
    return [
        _Window(max(start, 0), min(start + kernel, size), min(kernel, size + pads[0] - start))
        for start in range(-pads[0], count * stride - pads[0], stride)
    ]


def _reduce(x: Array, axes: Sequence[Sequence[_Window]], reduce: Callable[..., Array]) -> Array:
    for axis, windows in enumerate(axes, 2):
        x = np.stack([reduce(window.of(x, axis), axis=axis) for window in windows], axis)
    return x
