"""Normalisation, and the per-channel scale and shift that a frozen one becomes."""

from collections.abc import Iterable

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._windows import from_channels_first, to_channels_first


@computes("batch_norm", "sync_batch_norm", keeps_lod="x")
def batch_norm(
    x: Array,
    mean: Array,
    variance: Array,
    scale: Array | None,
    bias: Array | None,
    *,
    is_test: bool = True,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> Array:
    y = to_channels_first(x, data_format)
    if use_global_stats or (is_test and not trainable_statistics):
        deviation = np.sqrt(_per_channel(variance, y) + np.float32(epsilon))
        y = (y - _per_channel(mean, y)) / deviation
    else:
        y = _standardised(y, [0, *range(2, x.ndim)], epsilon)
    return from_channels_first(_affine(y, scale, bias), data_format).astype(x.dtype, copy=False)


@computes("layer_norm", keeps_lod="x")
def layer_norm(
    x: Array,
    scale: Array | None,
    bias: Array | None,
    *,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> Array:
    require(-x.ndim <= begin_norm_axis < x.ndim, "begin_norm_axis is out of range")
    rows = x.reshape(-1, np.prod(x.shape[begin_norm_axis:]))
    return _affine(_standardised(rows, [1], epsilon), scale, bias).reshape(x.shape).astype(x.dtype)


@computes("instance_norm", keeps_lod="x")
def instance_norm(
    x: Array, scale: Array | None, bias: Array | None, *, epsilon: float = 1e-5
) -> Array:
    return _affine(_standardised(x, range(2, x.ndim), epsilon), scale, bias).astype(x.dtype)


@computes("group_norm", keeps_lod="x")
def group_norm(
    x: Array,
    scale: Array | None,
    bias: Array | None,
    *,
    groups: int,
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
) -> Array:
    parts = np.split(to_channels_first(x, data_format), groups, axis=1)
    y = np.concatenate([_standardised(part, range(1, x.ndim), epsilon) for part in parts], axis=1)
    return from_channels_first(_affine(y, scale, bias), data_format).astype(x.dtype)


@computes("affine_channel", keeps_lod="x")
def affine_channel(x: Array, scale: Array, bias: Array, *, data_layout: str = "AnyLayout") -> Array:
    layout = "NCHW" if data_layout.upper() == "NCHW" else "NHWC"
    return from_channels_first(_affine(to_channels_first(x, layout), scale, bias), layout)


@computes("data_norm", keeps_lod="x")
def data_norm(
    x: Array,
    batch_size: Array,
    batch_sum: Array,
    batch_square_sum: Array,
    scale_w: Array | None,
    bias: Array | None,
    *,
    epsilon: float = 1e-4,
    slot_dim: int = -1,
    enable_scale_and_shift: bool = False,
    data_format: str = "NCHW",
) -> tuple[Array, Array, Array]:
    means, scales = batch_sum / batch_size, np.sqrt(batch_size / batch_square_sum)
    y = (x - means) * scales
    if enable_scale_and_shift:
        y = _affine(y, scale_w, bias)
    if slot_dim > 0:
        for start in range(0, x.shape[1], slot_dim):
            y[np.abs(x[:, start]) < 1e-7, start : start + slot_dim] = 0
    return y, means, scales


@computes("lrn", keeps_lod="x")
def lrn(
    x: Array,
    *,
    n: int = 5,
    k: float = 2.0,
    alpha: float = 1e-4,
    beta: float = 0.75,
    data_format: str = "NCHW",
) -> Array:
    x = to_channels_first(x, data_format)
    y = np.empty_like(x)
    for channel in range(x.shape[1]):
        neighbours = x[:, max(channel - n // 2, 0) : channel + n // 2 + 1]
        y[:, channel] = x[:, channel] / (k + alpha * np.square(neighbours).sum(axis=1)) ** beta
    return from_channels_first(y, data_format)


@computes("spectral_norm", keeps_lod="weight")
def spectral_norm(
    weight: Array, u: Array, v: Array, *, dim: int = 0, power_iters: int = 1, eps: float = 1e-12
) -> Array:
    matrix = np.moveaxis(weight, dim, 0).reshape(u.size, v.size)
    u, v = u.ravel(), v.ravel()
    for _ in range(power_iters):
        v = matrix.T @ u
        v = v / (np.linalg.norm(v) + eps)
        u = matrix @ v
        u = u / (np.linalg.norm(u) + eps)
    return weight / (u @ matrix @ v)


def _standardised(x: Array, axes: Iterable[int], epsilon: float) -> Array:
    x, axis = x.astype(np.float64), tuple(axes)
    if x.size == 0:
        return x
    variance = x.var(axis, keepdims=True)
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(variance + np.float32(epsilon))


def _per_channel(term: Array, x: Array) -> Array:
    require(term.size == x.shape[1], f"{term.size} entries do not fit {x.shape[1]} channels")
    return term.reshape(-1, *[1] * (x.ndim - 2))


def _affine(x: Array, scale: Array | None, bias: Array | None) -> Array:
    x = x if scale is None else x * _per_channel(scale, x)
    return x if bias is None else x + _per_channel(bias, x)
