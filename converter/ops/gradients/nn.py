"""Gradients of the layers of neural networks. That of a convolution is with its transpose."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._dtypes import widen
from paddleops.converter.ops._windows import channels_first, in_layout, pad_axes
from paddleops.converter.ops.elementwise.activations import dropout
from paddleops.converter.ops.gradients import gradient
from paddleops.converter.ops.gradients._broadcasting import sum_copies
from paddleops.converter.ops.gradients.arithmetic import bilinear
from paddleops.converter.ops.nn.convolution import convolution
from paddleops.converter.ops.nn.normalization import batch_norm, layer_norm
from paddleops.converter.ops.nn.pooling import as_bins, pool, pooled_axes
from paddleops.converter.ops.nn.transposed_convolution import conv2d_grad
from paddleops.converter.ops.reduction.reductions import mean
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    axis_of,
    broadcast_to,
    cast,
    full,
    op,
    product,
    reshape,
    transpose,
)

pool2d = partial(pool, 4)

lowers("depthwise_conv2d_grad", keeps_lod="x")(conv2d_grad)
bilinear(
    "conv2d_grad_grad",
    "x filter grad_out grad_x_grad? grad_filter_grad?",
    partial(convolution, 4),
    conv2d_grad,
)


@gradient("dropout_grad", "mask? out_grad", dropout)
def dropout_grad(mask: Value | None, out_grad: Value, **attributes: Any) -> Value:
    """As at inference: nothing is dropped."""
    return dropout(out_grad, **attributes)


@gradient(
    "pool2d_grad", "x out out_grad", pool2d, discontinuous=True, roles={"x": "tied", "out": "tied"}
)
def pool2d_grad(
    x: Value, out: Value, out_grad: Value, data_format: str, **attributes: Any
) -> Value:
    """The gradient of a maximum goes to the first element of its window that has it."""
    require(x.rank == 4, f"X must have rank 4, not {x.rank}")
    x, out, out_grad = (channels_first(each, data_format) for each in (x, out, out_grad))
    batch, channels, *sizes = x.shape
    area = product(sizes)
    taps = _window_taps(x, **attributes)
    per_window: list[Dim] = [batch, channels, taps.shape[0], 1]
    grad = reshape(out_grad, per_window)
    places = broadcast_to(taps, [batch, channels, *taps.shape])
    if attributes["pooling_type"] == "max":
        planes = pad_axes(reshape(x, [batch, channels, area]), {2: (0, 1)}, math.nan)
        has_maximum = op.Equal(op.Gather(planes, taps, axis=2), reshape(out, per_window))
        first = op.ArgMax(cast(has_maximum, FLOAT32), axis=3)
        places = op.GatherElements(op.Where(has_maximum, places, area), first, axis=3)
    else:
        # The average of ones is a window's count of elements over its divisor.
        average = pool2d(full([1, 1, *sizes], 1, x.dtype), **attributes)
        counts = op.ReduceSum(cast(taps < area, x.dtype), [1])
        grad = broadcast_to(grad * (reshape(average, counts.shape) / counts), places.shape)
    flat = [batch, channels, product(places.shape[2:])]
    totals = op.ScatterElements(
        full([batch, channels, area + 1], 0, x.dtype),
        reshape(places, flat),
        reshape(grad, flat),
        axis=2,
        reduction="add",
    )
    inside = op.Slice(totals, [0], [area], [2], shape=[batch, channels, area])
    return in_layout(reshape(inside, x.shape), data_format)


def _window_taps(
    x: Value, kernel_size: Sequence[Dim], global_pooling: bool, **attributes: Any
) -> Value:
    """[windows, taps]: positions in a plane of x. Padding has the position after the last."""
    sizes = x.shape[2:]
    axes = pooled_axes(
        x,
        sizes if global_pooling else kernel_size,
        attributes["strides"],
        attributes["paddings"],
        attributes["padding_algorithm"],
        attributes["ceil_mode"],
        global_pooling,
        attributes["adaptive"],
    )
    rows, columns = map(as_bins, axes)
    positions = reshape(arange(product(sizes)), sizes)
    # Counted from 1, so that padding can be a constant 0.
    taps = rows.gathered(columns.gathered(positions + 1, 1, 0), 0, 0)
    taps = transpose(op.Where(taps > 0, taps - 1, product(sizes)), [0, 2, 1, 3])
    return reshape(taps, [product(taps.shape[:2]), product(taps.shape[2:])])


@gradient("pool2d_double_grad", "x? grad_x_grad", pool2d)
def pool2d_double_grad(x: Value | None, grad_x_grad: Value, **attributes: Any) -> Value:
    require(attributes["pooling_type"] == "avg", "Paddle has it only for average pooling")
    return pool2d(grad_x_grad, **attributes)


@gradient("layer_norm_grad", "x scale? bias? mean? variance? out_grad", layer_norm)
def layer_norm_grad(
    x: Value,
    scale: Value | None,
    bias: Value | None,
    *others: Any,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> tuple[Value, Value | None, Value | None]:
    """The mean and the variance are computed again from x."""
    start = axis_of(begin_norm_axis, x.rank)
    wide, grad = widen(x), reshape(widen(others[-1]), x.shape)
    average = partial(mean, axis=range(start, x.rank), keepdim=True)
    centred = wide - average(wide)
    deviation = op.Sqrt(average(centred * centred) + epsilon)
    standard, sizes = centred / deviation, x.shape[start:]
    scaled = grad if scale is None else grad * reshape(cast(scale, wide.dtype), sizes)
    x_grad = (scaled - average(scaled) - standard * average(scaled * standard)) / deviation
    return (
        cast(x_grad, x.dtype),
        _of_term(scale, grad * standard, sizes),
        _of_term(bias, grad, sizes),
    )


@gradient(
    "batch_norm_grad",
    "x scale? bias? mean variance saved_mean? saved_variance? reserve_space? out_grad",
    batch_norm,
)
def batch_norm_grad(
    x: Value, scale: Value | None, bias: Value | None, *others: Any, **attributes: Any
) -> tuple[Value, Value | None, Value | None]:
    is_frozen = attributes["is_test"] and not attributes["trainable_statistics"]
    require(
        is_frozen or attributes["use_global_stats"],
        "it uses the statistics of a batch: save the model in evaluation mode",
    )
    layout = attributes["data_format"]
    running_mean, variance, *_, out_grad = others
    wide, grad = (channels_first(widen(each), layout) for each in (x, out_grad))
    sizes = [wide.shape[1]] + [1] * (x.rank - 2)

    def per_channel(term: Value) -> Value:
        return reshape(cast(term, wide.dtype), sizes)

    deviation = op.Sqrt(per_channel(variance) + attributes["epsilon"])
    standard = (wide - per_channel(running_mean)) / deviation
    x_grad = grad * ((1 if scale is None else per_channel(scale)) / deviation)
    x_grad = cast(in_layout(x_grad, layout), x.dtype)
    return x_grad, _of_term(scale, grad * standard, sizes), _of_term(bias, grad, sizes)


def _of_term(term: Value | None, grad: Value, sizes: Sequence[Dim]) -> Value | None:
    """The gradient of a scale or a bias that broadcasts as `sizes`."""
    return None if term is None else cast(reshape(sum_copies(grad, sizes), term.shape), term.dtype)
