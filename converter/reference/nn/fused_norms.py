"""RMS and layer normalisation, fused with the sums that come before them in a transformer."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.nn.embedding import embedding
from paddleops.converter.reference.nn.normalization import layer_norm


@computes("rms_norm", keeps_lod="x")
def rms_norm(
    x: Array, scale: Array | None, *, normalized_shape: Sequence[int] = (), epsilon: float = 1e-5
) -> Array:
    axis = -len(normalized_shape) or -1
    require_shape(x, [*x.shape[:axis], *(normalized_shape or x.shape[-1:])], "x")
    return _by_rms(x, scale, None, axis, epsilon).astype(x.dtype)


@computes("fused_rms_norm_ext", keeps_lod="x")
def fused_rms_norm_ext(x: Array, scale: Array, *, epsilon: float) -> Array:
    return _by_rms(x, scale, None, -1, epsilon).astype(x.dtype)


@computes("fused_rms_norm_quant", keeps_lod="x")
def fused_rms_norm(
    x: Array,
    bias: Array | None,
    residual: Array | None,
    norm_weight: Array,
    norm_bias: Array | None,
    *,
    epsilon: float,
    begin_norm_axis: int,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Array, Array | None]:
    require(quant_scale <= 0, "a quantised result (quant_scale above 0) is not supported")
    total = x if residual is None else _summed(x, bias, residual, begin_norm_axis)
    y = _by_rms(total, norm_weight, norm_bias, begin_norm_axis, epsilon)
    return y.astype(x.dtype), None if residual is None else total.astype(x.dtype)


@computes("fused_bias_residual_layernorm", keeps_lod="x")
def fused_layer_norm(
    x: Array,
    bias: Array | None,
    residual: Array | None,
    norm_weight: Array | None,
    norm_bias: Array | None,
    *,
    epsilon: float,
    residual_alpha: float = 1,
    begin_norm_axis: int,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Array, Array | None]:
    require(quant_scale <= 0, "a quantised result (quant_scale above 0) is not supported")
    only_adds = norm_weight is None and norm_bias is None
    total = x
    if only_adds or residual is not None:
        total = _summed(x, bias, residual, begin_norm_axis, residual_alpha)
    if only_adds:
        return total.astype(x.dtype), None
    y = layer_norm(total, norm_weight, norm_bias, epsilon=epsilon, begin_norm_axis=begin_norm_axis)
    return y.astype(x.dtype), None if residual is None else total.astype(x.dtype)


@computes("skip_layernorm", keeps_lod="x")
def skip_layernorm(
    x: Array, y: Array, scale: Array, bias: Array, *, epsilon: float, begin_norm_axis: int = -1
) -> Array:
    require(x.ndim == 3, f"X must be [batch, steps, features], not of rank {x.ndim}")
    require(begin_norm_axis in (-1, x.ndim - 1), "it normalises only the last axis")
    total = _summed(x, None, y, -1)
    return layer_norm(total, scale, bias, epsilon=epsilon, begin_norm_axis=-1).astype(x.dtype)


@computes("fused_fc_elementwise_layernorm", keeps_lod="x")
def fc_add_layer_norm(
    x: Array,
    w: Array,
    y: Array,
    bias0: Array | None,
    scale: Array | None,
    bias1: Array | None,
    *,
    x_num_col_dims: int = 1,
    activation_type: Literal["", "relu"] = "",
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> Array:
    require(begin_norm_axis == x_num_col_dims, "it normalises only the columns of the product")
    dense = _summed(x.reshape(*x.shape[:x_num_col_dims], len(w)) @ w, bias0, None, -1)
    total = _summed(np.maximum(dense, 0) if activation_type else dense, None, y, -1)
    return layer_norm(total, scale, bias1, epsilon=epsilon, begin_norm_axis=-1).astype(x.dtype)


@computes("fused_embedding_eltwise_layernorm")
def embeddings_layer_norm(
    ids: Sequence[Array], embs: Sequence[Array], bias: Array, scale: Array, *, epsilon: float = 1e-5
) -> Array:
    shape = ids[0].shape[:2]
    rows = [embedding(each.reshape(shape), table) for each, table in zip(ids, embs, strict=True)]
    total = np.stack(rows).astype(FLOAT64).sum(0)
    return layer_norm(total, scale, bias, epsilon=epsilon, begin_norm_axis=2).astype(embs[0].dtype)


def _summed(
    x: Array, bias: Array | None, residual: Array | None, axis: int, alpha: float = 1
) -> Array:
    total = x.astype(FLOAT64)
    if bias is not None:
        total += bias.astype(FLOAT64).reshape(x.shape[axis:])
    if residual is not None:
        require_shape(residual, x.shape, "the residual")
        total += alpha * residual.astype(FLOAT64)
    return total


def _by_rms(x: Array, weight: Array | None, bias: Array | None, axis: int, epsilon: float) -> Array:
    width = math.prod(x.shape[axis:])
    rows = x.astype(FLOAT64).reshape(math.prod(x.shape[:axis]), width)
    rows /= np.hypot(np.linalg.norm(rows, axis=1, keepdims=True) / width**0.5, epsilon**0.5)
    if weight is not None:
        rows *= weight.astype(FLOAT64).reshape(width)
    return _summed(rows, bias, None, 1).reshape(x.shape)
