"""Gradients of the layers of neural networks. That of a convolution is with its transpose."""

import math
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import from_channels_first, to_channels_first
from paddleops.converter.reference.elementwise.activations import dropout
from paddleops.converter.reference.gradients import gradient
from paddleops.converter.reference.gradients.arithmetic import bilinear
from paddleops.converter.reference.nn.convolution import convolution
from paddleops.converter.reference.nn.normalization import batch_norm, layer_norm
from paddleops.converter.reference.nn.pooling import pool, pool_windows
from paddleops.converter.reference.nn.transposed_convolution import conv2d_grad

computes("depthwise_conv2d_grad", keeps_lod="x")(conv2d_grad)
bilinear(
    "conv2d_grad_grad",
    "x filter grad_out grad_x_grad? grad_filter_grad?",
    partial(convolution, 2),
    conv2d_grad,
)


@gradient("dropout_grad", "mask? out_grad", dropout)
def dropout_grad(mask: Array | None, out_grad: Array, **attributes: Any) -> Array:
    return dropout(out_grad, **attributes)


@gradient("pool2d_grad", "x out out_grad", pool)
def pool2d_grad(
    x: Array, out: Array, out_grad: Array, data_format: str, **attributes: Any
) -> Array:
    x, out, out_grad = (to_channels_first(each, data_format) for each in (x, out, out_grad))
    sizes, is_global = x.shape[2:], attributes["global_pooling"]
    heights, widths = pool_windows(
        sizes,
        sizes if is_global else attributes["kernel_size"],
        attributes["strides"],
        attributes["paddings"],
        "VALID" if is_global else attributes["padding_algorithm"],
        attributes["ceil_mode"],
        attributes["adaptive"],
    )
    require(out_grad.shape == (*x.shape[:2], len(heights), len(widths)), "Out@GRAD does not fit X")
    x_grad = np.zeros(x.shape)
    for (i, rows), (j, columns) in product(enumerate(heights), enumerate(widths)):
        members = columns.of(rows.of(x, 2), 3)
        count = math.prod(members.shape[2:])
        if attributes["pooling_type"] == "max":
            has_maximum = members.reshape(*x.shape[:2], count) == out[:, :, i, j, None]
            shares = (has_maximum & (has_maximum.cumsum(2) == 1)).reshape(members.shape)
        elif attributes["exclusive"] or attributes["adaptive"] or is_global:
            shares = 1 / max(count, 1)
        elif attributes["count_overhang"]:
            shares = 1 / math.prod(attributes["kernel_size"])
        else:
            shares = 1 / max(rows.padded_length * columns.padded_length, 1)
        columns.of(rows.of(x_grad, 2), 3)[...] += shares * out_grad[:, :, i, j, None, None]
    return from_channels_first(x_grad, data_format).astype(x.dtype)


@gradient("pool2d_double_grad", "x? grad_x_grad", pool)
def pool2d_double_grad(x: Array | None, grad_x_grad: Array, **attributes: Any) -> Array:
    require(attributes["pooling_type"] == "avg", "Paddle has it only for average pooling")
    return pool(grad_x_grad, **attributes)


@gradient("layer_norm_grad", "x scale? bias? mean? variance? out_grad", layer_norm)
def layer_norm_grad(
    x: Array, scale: Array | None, bias: Array | None, *others: Any, **attributes: Any
) -> tuple[Array, Array | None, Array | None]:
    """By the chain rule, through the variance and then the mean."""
    width = math.prod(x.shape[attributes["begin_norm_axis"] :])
    rows, grad = (each.reshape(-1, width).astype(np.float64) for each in (x, others[-1]))
    centred = rows - rows.mean(1, keepdims=True)
    variance = rows.var(1, keepdims=True) + attributes["epsilon"]
    by_standard = grad if scale is None else grad * scale.ravel()
    by_variance = np.sum(by_standard * centred, 1, keepdims=True) * -0.5 * variance**-1.5
    by_centred = by_standard * variance**-0.5 + by_variance * 2 * centred / width
    x_grad = (by_centred - by_centred.mean(1, keepdims=True)).reshape(x.shape).astype(x.dtype)
    return x_grad, _column_sums(grad * centred * variance**-0.5, scale), _column_sums(grad, bias)


@gradient(
    "batch_norm_grad",
    "x scale? bias? mean variance saved_mean? saved_variance? reserve_space? out_grad",
    batch_norm,
)
def batch_norm_grad(
    x: Array, scale: Array | None, bias: Array | None, *others: Any, **attributes: Any
) -> tuple[Array, Array | None, Array | None]:
    """With fixed statistics the op is affine, and the forward op computes both of its factors."""
    is_frozen = attributes["is_test"] and not attributes["trainable_statistics"]
    require(is_frozen or attributes["use_global_stats"], "it uses the statistics of a batch")
    mean, variance, *_, grad = others
    x_grad = batch_norm(grad, np.zeros_like(mean), variance, scale, None, **attributes)
    standard = batch_norm(x, mean, variance, None, None, **attributes)
    by_scale, by_bias = (
        np.moveaxis(to_channels_first(each, attributes["data_format"]), 1, -1)
        for each in (grad * standard, grad)
    )
    return x_grad, _column_sums(by_scale, scale), _column_sums(by_bias, bias)


def _column_sums(grad: Array, term: Array | None) -> Array | None:
    if term is None:
        return None
    return grad.reshape(-1, term.size).sum(0, np.float64).reshape(term.shape).astype(term.dtype)
