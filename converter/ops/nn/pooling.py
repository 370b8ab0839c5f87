"""Pooling over sliding or adaptive windows, and its reverse."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.ops._windows import (
    Layout,
    Padding,
    Window,
    channels_first,
    in_layout,
    windows,
    with_static_pads,
)
from paddleops.converter.ops.nn._bins import LOWEST, Bins, first_maxima, reduce_bins, require_planes
from paddleops.converter.ops.tensor.scattering import assigned
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    cast,
    emit,
    full,
    maximum,
    op,
    product,
    reshape,
    unsqueeze,
)
from paddleops.converter.toolkit.indices import check_on_axis

_NO_ADAPTIVE_MAXIMUM = (
    "Paddle's result for an adaptive maximum is not one: use max_pool2d_with_index or "
    "max_pool3d_with_index"
)


def pool(
    rank: int,
    x: Value,
    kernel_size: Sequence[Dim] = (),
    *,
    pooling_type: Literal["max", "avg"],
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    padding_algorithm: Padding = "EXPLICIT",
    ceil_mode: bool = False,
    exclusive: bool = True,
    global_pooling: bool = False,
    adaptive: bool = False,
    data_format: Layout = "NCHW",
    count_overhang: bool = False,
) -> Value:
    x = channels_first(require_planes(x, rank), data_format)
    kernel = x.shape[2:] if global_pooling else kernel_size
    axes = pooled_axes(
        x, kernel, strides, paddings, padding_algorithm, ceil_mode, global_pooling, adaptive
    )
    if pooling_type == "max":
        require(not adaptive, _NO_ADAPTIVE_MAXIMUM)
        return in_layout(_maximum(x, axes), data_format)
    divisor = "inside" if exclusive else "kernel" if count_overhang else "padded"
    return in_layout(_average(x, axes, divisor), data_format)


lowers("pool2d", keeps_lod="x")(partial(pool, 4))
lowers("pool3d", keeps_lod="x")(partial(pool, 5))


@lowers("lp_pool2d", keeps_lod="x")
def lp_pool2d(
    x: Value,
    kernel_size: Sequence[Dim] = (),
    *,
    norm_type: float,
    pooling_type: Literal["lp"] = "lp",
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    padding_algorithm: Padding = "EXPLICIT",
    ceil_mode: bool = False,
    exclusive: bool = True,  # a sum has no divisor
    global_pooling: bool = False,
    adaptive: bool = False,
    data_format: Layout = "NCHW",
) -> Value:
    require(norm_type != 0, "norm_type cannot be 0")
    x = channels_first(require_planes(x, 4), data_format)
    kernel = x.shape[2:] if global_pooling else kernel_size
    axes = pooled_axes(
        x, kernel, strides, paddings, padding_algorithm, ceil_mode, global_pooling, adaptive
    )
    if norm_type == np.inf:
        require(not adaptive, _NO_ADAPTIVE_MAXIMUM)
        return in_layout(_maximum(x, axes), data_format)
    # Unlike ONNX's LpPool, Paddle's takes no absolute value.
    total = _reduced("ReduceSum", op.Pow(x, norm_type), axes, 0)
    return in_layout(op.Pow(total, 1 / norm_type), data_format)


def max_pool_with_index(
    rank: int,
    x: Value,
    *,
    kernel_size: Sequence[int] = (),
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    global_pooling: bool = False,
    adaptive: bool = False,
    ceil_mode: bool = False,
) -> tuple[Value, Value]:
    """Each index counts within its channel's plane, and is that of the first maximum."""
    sizes = require_planes(x, rank).shape[2:]
    kernel = sizes if global_pooling else kernel_size
    axes = pooled_axes(
        x, kernel, strides, paddings, "EXPLICIT", ceil_mode, global_pooling, adaptive
    )
    if current().target.pool_indices and (native := _native(axes)) and _has_static_pads(native):
        attributes = _attributes(native, with_static_pads(x, native)[1])
        y, indices = emit("MaxPool", [x], attributes, shapes=[_pooled_shape(x, native)] * 2)
        return y, cast(indices % product(sizes), INT32)
    return first_maxima(x, list(map(as_bins, axes)))


lowers("max_pool2d_with_index")(partial(max_pool_with_index, 4))
lowers("max_pool3d_with_index")(partial(max_pool_with_index, 5))


@lowers("unpool")
def unpool(
    x: Value,
    indices: Value,
    output_size: Sequence[Dim] = (),
    *,
    ksize: Sequence[int],
    strides: Sequence[int] | None = None,
    padding: Sequence[int] | None = None,
    data_format: Literal["NCHW"] = "NCHW",
) -> Value:
    return _unpooled(4, x, indices, output_size, ksize, strides, padding)


@lowers("unpool3d")
def unpool3d(
    x: Value,
    indices: Value,
    *,
    ksize: Sequence[int],
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    output_size: Sequence[int] = (),
    data_format: Literal["NCDHW"] = "NCDHW",
) -> Value:
    return _unpooled(5, x, indices, output_size, ksize, strides, paddings)


def _unpooled(
    rank: int,
    x: Value,
    indices: Value,
    sizes: Sequence[Dim],
    kernel: Sequence[int],
    strides: Sequence[int] | None,
    paddings: Sequence[int] | None,
) -> Value:
    require(x.rank == rank, f"X must have rank {rank}, not {x.rank}")
    if all(size == 0 for size in sizes):
        axes = windows(x.shape[2:], kernel, strides, paddings, None, "EXPLICIT")
        sizes = [axis.transposed_size for axis in axes]
    require(len(sizes) == x.rank - 2, f"output_size must have {x.rank - 2} entries")
    require(all(isinstance(n, Value) or n > 0 for n in sizes), "the output size is below 1")
    planes, flat = x.shape[:2], [*x.shape[:2], product(x.shape[2:])]
    zeros = full([*planes, product(sizes)], 0, x.dtype)
    places = check_on_axis(reshape(cast(indices, INT64), flat), product(sizes), negative=False)
    return reshape(assigned(zeros, places, reshape(x, flat), 2), [*planes, *sizes])


def pooled_axes(
    x: Value,
    kernel: Sequence[Dim],
    strides: Sequence[int] | None,
    paddings: Sequence[int] | None,
    algorithm: Padding,
    ceil_mode: bool,
    is_global: bool,
    is_adaptive: bool,
) -> Sequence[Window | Bins]:
    sizes = x.shape[2:]
    require(len(kernel) == len(sizes), f"the kernel size must have {len(sizes)} entries")
    require(all(isinstance(k, Value) or k >= 1 for k in kernel), "a kernel size is below 1")
    if is_adaptive:
        return list(map(_adaptive, sizes, kernel))
    if is_global:
        return [_adaptive(size, 1) for size in sizes]
    axes = windows(sizes, kernel, strides, paddings, None, algorithm)
    return [_reaching(axis, ceil_mode) for axis in axes]


def _adaptive(size: Dim, count: Dim) -> Window | Bins:
    if count == 1:
        return Window(size, size, 1, 1, 0, 0)
    if count == size:
        return Window(size, 1, 1, 1, 0, 0)
    if isinstance(size, int) and isinstance(count, int) and size % count == 0:
        return Window(size, size // count, size // count, 1, 0, 0)
    edges = arange(count) * size
    return Bins(edges // count, (edges + (size + count - 1)) // count, size // count + 2)


def _reaching(axis: Window, ceil_mode: bool) -> Window:
    """The axis, padded at its end so that rounding down gives Paddle's count of windows."""
    reaching = replace(axis, after=axis.after + (axis.stride - 1)) if ceil_mode else axis
    if not isinstance(reaching.slack, int):
        return reaching
    require(reaching.slack > -axis.stride, "the output size is below 1: the kernel is too large")
    # Paddle's division truncates, so a kernel a little larger than the input still gives one.
    travel = maximum(reaching.count - 1, 0) * axis.stride
    return replace(axis, after=axis.after + maximum(travel - axis.slack, 0))


def as_bins(axis: Window | Bins) -> Bins:
    if isinstance(axis, Bins):
        return axis
    starts = arange(axis.count) * axis.stride - axis.before
    return Bins(starts, starts + axis.kernel, axis.kernel)


def _is_whole(axis: Window | Bins) -> bool:
    return isinstance(axis, Window) and axis == _adaptive(axis.size, 1)


def _native(axes: Sequence[Window | Bins]) -> list[Window]:
    """The axes if ONNX's pools can take them all, else none."""
    native = [
        axis
        for axis in axes
        if isinstance(axis, Window)
        and isinstance(axis.kernel, int)
        and all(isinstance(pad, Value) or pad < axis.kernel for pad in (axis.before, axis.after))
    ]
    return native if len(native) == len(axes) else []


def _has_static_pads(axes: Sequence[Window]) -> bool:
    return all(isinstance(axis.before, int) and isinstance(axis.after, int) for axis in axes)


def _attributes(axes: Sequence[Window], pads: Sequence[Dim]) -> dict[str, Any]:
    kernel, strides = [axis.kernel for axis in axes], [axis.stride for axis in axes]
    return {"kernel_shape": kernel, "strides": strides, "pads": pads}


def _pooled_shape(x: Value, axes: Sequence[Window]) -> list[Dim | None]:
    return [*x.shape[:2], *(axis.known_count for axis in axes)]


def _reduced(reduction: str, x: Value, axes: Sequence[Window | Bins], fill: float) -> Value:
    return reduce_bins(reduction, x, list(map(as_bins, axes)), fill)


def _maximum(x: Value, axes: Sequence[Window | Bins]) -> Value:
    if all(map(_is_whole, axes)):
        return (
            op.ReduceMax(x, list(range(2, x.rank))) if x.dtype == FLOAT64 else op.GlobalMaxPool(x)
        )
    if native := _native(axes):
        x, pads = with_static_pads(x, native, LOWEST)
        return op.MaxPool(x, **_attributes(native, pads), shape=_pooled_shape(x, native))
    return _reduced("ReduceMax", x, axes, LOWEST)


def _average(x: Value, axes: Sequence[Window | Bins], divisor: str) -> Value:
    """The divisor counts a window's taps: those inside x, those inside its padding, or all."""
    if all(map(_is_whole, axes)):
        spatial = list(range(2, x.rank))
        return op.ReduceMean(x, spatial) if x.dtype == FLOAT64 else op.GlobalAveragePool(x)
    if (native := _native(axes)) and _has_static_pads(native) and x.dtype != FLOAT64:
        counts_pads = _counts_pads(native, divisor)
        if counts_pads is not None:
            attributes = _attributes(native, with_static_pads(x, native)[1])
            shape = _pooled_shape(x, native)
            return op.AveragePool(x, **attributes, count_include_pad=int(counts_pads), shape=shape)
    counts: Dim = 1
    for position, axis in enumerate(axes, 2):
        count = _divisors(axis, x.shape[position], divisor)
        counts = counts * unsqueeze(count, *range(1, x.rank - position))
    return _reduced("ReduceSum", x, axes, 0) / cast(counts, x.dtype)


def _counts_pads(axes: Sequence[Window], divisor: str) -> bool | None:
    """The `count_include_pad` that gives the divisor, if either does."""
    if divisor != "padded":
        return divisor == "kernel"
    if all(axis.before == 0 for axis in axes):
        return False
    return True if all(axis.after <= axis.before for axis in axes) else None


def _divisors(axis: Window | Bins, size: Dim, divisor: str) -> Value:
    bins = as_bins(axis)
    if isinstance(axis, Bins) or divisor == "inside":
        return bins.lengths_within(0, size)
    # Paddle takes the padding at the end to be as long as that at the start.
    overhang = axis.before if divisor == "padded" else axis.after + axis.kernel
    return bins.lengths_within(-axis.before, size + overhang)
