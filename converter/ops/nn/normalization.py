"""Normalisation, and the per-channel scale and shift that a frozen one becomes."""

from collections.abc import Iterable
from functools import reduce
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._dtypes import widen
from paddleops.converter.ops._windows import Layout, channels_first, in_layout, pad_axes
from paddleops.converter.toolkit import (
    Value,
    arange,
    as_rows,
    axis_of,
    cast,
    full,
    move_axis,
    op,
    product,
    require_equal,
    reshape,
    slice_axis,
    unsqueeze,
)


@lowers("batch_norm", keeps_lod="x", near_zero="flat")
@lowers("sync_batch_norm", keeps_lod="x")
def batch_norm(
    x: Value,
    mean: Value,
    variance: Value,
    scale: Value | None,
    bias: Value | None,
    *,
    is_test: bool = True,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_format: Layout = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> Value:
    wide = channels_first(_widened(x, ranks=range(2, 6)), data_format)
    scale, bias = _affine_terms(wide, scale, bias)
    if use_global_stats or (is_test and not trainable_statistics):
        statistics = _per_channel(wide, mean, "Mean"), _per_channel(wide, variance, "Variance")
        y = op.BatchNormalization(wide, scale, bias, *statistics, epsilon=epsilon)
    else:
        y = _affine(_standardised(wide, [0, *range(2, x.rank)], epsilon), scale, bias)
    return cast(in_layout(y, data_format), x.dtype)


@lowers("layer_norm", keeps_lod="x", near_zero="flat")
def layer_norm(
    x: Value,
    scale: Value | None,
    bias: Value | None,
    *,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> Value:
    wide, axis = _widened(x), axis_of(begin_norm_axis, x.rank)
    sizes = x.shape[axis:]
    scale = full(sizes, 1, wide.dtype) if scale is None else _shaped(scale, wide, axis)
    bias = None if bias is None else _shaped(bias, wide, axis)
    if x.dtype == FLOAT64:  # LayerNormalization may keep its statistics in float32
        y = _standardised(x, range(axis, x.rank), epsilon) * scale
        return y if bias is None else y + bias
    y = op.LayerNormalization(wide, scale, bias, axis=axis - x.rank, epsilon=epsilon, shape=x.shape)
    return cast(y, x.dtype)


@lowers("instance_norm", keeps_lod="x", near_zero="flat")
def instance_norm(
    x: Value, scale: Value | None, bias: Value | None, *, epsilon: float = 1e-5
) -> Value:
    wide = _widened(x, ranks=range(2, 6))
    return cast(_per_instance(wide, *_affine_terms(wide, scale, bias), epsilon), x.dtype)


@lowers("group_norm", keeps_lod="x", near_zero="flat")
def group_norm(
    x: Value,
    scale: Value | None,
    bias: Value | None,
    *,
    groups: int,
    epsilon: float = 1e-5,
    data_format: Layout = "NCHW",
) -> Value:
    wide = channels_first(_widened(x, ranks=range(2, 6)), data_format)
    batch, channels, *sizes = wide.shape
    require(groups >= 1, f"groups must be at least 1, not {groups}")
    wide = require_equal(wide, channels % groups, 0, f"the channels do not fit {groups} groups")
    grouped = reshape(wide, [batch, groups, product([channels // groups, *sizes])])
    y = reshape(_per_instance(grouped, *_affine_terms(grouped, None, None), epsilon), wide.shape)
    y = _affine(y, *_affine_terms(y, scale, bias))
    return cast(in_layout(y, data_format), x.dtype)


@lowers("affine_channel", keeps_lod="x")
def affine_channel(
    x: Value,
    scale: Value,
    bias: Value,
    *,
    data_layout: Literal["NCHW", "NHWC", "AnyLayout"] = "AnyLayout",
) -> Value:
    require(x.rank >= 2, f"X must have rank 2 or more, not {x.rank}")
    if data_layout == "NCHW":
        return _affine(x, *_affine_terms(x, scale, bias))
    scale, bias = _affine_terms(move_axis(x, -1, 1), scale, bias)
    return x * scale + bias


@lowers("data_norm", keeps_lod="x")
def data_norm(
    x: Value,
    batch_size: Value,
    batch_sum: Value,
    batch_square_sum: Value,
    scale_w: Value | None,
    bias: Value | None,
    *,
    epsilon: float = 1e-4,  # only training uses it
    slot_dim: int = -1,
    enable_scale_and_shift: bool = False,
    data_format: Layout = "NCHW",
) -> tuple[Value, Value, Value]:
    require(x.rank == 2, f"X must have rank 2, not {x.rank}")
    means, scales = batch_sum / batch_size, op.Sqrt(batch_size / batch_square_sum)
    y = (x - means) * scales
    if enable_scale_and_shift:
        require(scale_w is not None and bias is not None, "scale_w and bias are both needed")
        y = _affine(y, *_affine_terms(y, scale_w, bias))
    if slot_dim > 0:
        # A slot begins with a count of how often it was shown. One never shown stays zero.
        shows = op.Gather(x, arange(x.shape[1]) // slot_dim * slot_dim, axis=1)
        y = op.Where(op.Abs(shows) < 1e-7, 0, y)
    return y, means, scales


@lowers("lrn", keeps_lod="x")
def lrn(
    x: Value,
    *,
    n: int = 5,
    k: float = 2.0,
    alpha: float = 1e-4,
    beta: float = 0.75,
    data_format: Literal["NCHW", "NHWC", "AnyLayout"] = "NCHW",
) -> Value:
    require(x.rank == 4, f"X must have rank 4, not {x.rank}")
    require(n > 0 and n % 2 == 1, f"n must be positive and odd, not {n}")
    require(min(k, alpha, beta) >= 0, "k, alpha and beta cannot be negative")
    x = channels_first(x, data_format)
    if x.dtype != FLOAT64 and alpha > 0 and beta > 0:
        return in_layout(op.LRN(x, size=n, bias=k, alpha=alpha * n, beta=beta), data_format)
    squares = pad_axes(x * x, {1: (n // 2, n // 2)})
    total = reduce(op.Add, (slice_axis(squares, i, x.shape[1] + i, 1) for i in range(n)))
    return in_layout(x * op.Pow(total * alpha + k, -beta), data_format)


@lowers("spectral_norm", keeps_lod="weight")
def spectral_norm(
    weight: Value, u: Value, v: Value, *, dim: int = 0, power_iters: int = 1, eps: float = 1e-12
) -> Value:
    require(weight.rank >= 2, f"Weight must have rank 2 or more, not {weight.rank}")
    require(dim in (0, 1), f"dim must be 0 or 1, not {dim}")
    require(power_iters >= 0, f"power_iters cannot be negative, as {power_iters} is")
    matrix = as_rows(move_axis(weight, dim, 0))
    u, v = reshape(u, matrix.shape[:1]), reshape(v, matrix.shape[1:])

    def unit(vector: Value) -> Value:
        return vector / (op.Sqrt(op.ReduceSum(vector * vector)) + eps)

    for _ in range(power_iters):
        v = unit(u @ matrix)
        u = unit(matrix @ v)
    return weight / op.ReduceSum(u * (matrix @ v))


def _widened(x: Value, ranks: range = range(1, 10)) -> Value:
    """x in the dtype of its statistics, which is float32 for a half."""
    require(is_float(x.dtype), f"X must have a float dtype, not {x.dtype}")
    require(x.rank in ranks, f"X must have rank {ranks[0]} to {ranks[-1]}, not {x.rank}")
    return widen(x)


def _standardised(x: Value, axes: Iterable[int], epsilon: float) -> Value:
    axes = list(axes)
    centred = x - op.ReduceMean(x, axes)
    return centred / op.Sqrt(op.ReduceMean(centred * centred, axes) + float(np.float32(epsilon)))


def _per_instance(x: Value, scale: Value, bias: Value, epsilon: float) -> Value:
    if x.rank == 2:
        return reshape(_per_instance(unsqueeze(x, 2), scale, bias, epsilon), x.shape)
    if x.dtype == FLOAT64:
        return _affine(_standardised(x, range(2, x.rank), epsilon), scale, bias)
    return op.InstanceNormalization(x, scale, bias, epsilon=epsilon)


def _shaped(term: Value, x: Value, axis: int) -> Value:
    """A flat scale or bias, in the dtype and shape of x's axes from this one on."""
    sizes = x.shape[axis:]
    is_one_unknown = len(sizes) == 1 and isinstance(sizes[0], Value)
    return reshape(cast(term, x.dtype), [-1] if is_one_unknown else sizes)


def _per_channel(x: Value, term: Value, slot: str) -> Value:
    channels, count = x.shape[1], product(term.shape)
    if isinstance(channels, int) and isinstance(count, int):
        require(count == channels, f"{slot} has {count} entries, and X has {channels} channels")
    return reshape(cast(term, x.dtype), [count])


def _affine_terms(x: Value, scale: Value | None, bias: Value | None) -> tuple[Value, Value]:
    return (
        full([x.shape[1]], 1, x.dtype) if scale is None else _per_channel(x, scale, "Scale"),
        full([x.shape[1]], 0, x.dtype) if bias is None else _per_channel(x, bias, "Bias"),
    )


def _affine(x: Value, scale: Value, bias: Value) -> Value:
    spatial = range(1, x.rank - 1)
    return x * unsqueeze(scale, *spatial) + unsqueeze(bias, *spatial)
