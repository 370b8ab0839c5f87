"""RMS and layer normalisation, fused with the sums that come before them in a transformer."""

from collections.abc import Sequence
from functools import reduce
from typing import Literal

from paddleops.converter.base.dtypes import is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._dtypes import widen
from paddleops.converter.ops.linalg.matmul import mul
from paddleops.converter.ops.nn.embedding import embedding
from paddleops.converter.ops.nn.normalization import layer_norm
from paddleops.converter.toolkit import Value, axis_of, cast, op, reshape
from paddleops.converter.toolkit.checks import require_shape


@lowers("rms_norm", keeps_lod="x", near_zero="flat")
def rms_norm(
    x: Value, scale: Value | None, *, normalized_shape: Sequence[int] = (), epsilon: float = 1e-5
) -> Value:
    axis = x.rank - max(len(normalized_shape), 1)
    if normalized_shape:
        x = require_shape(x, [*x.shape[:axis], *normalized_shape], "x")
    return cast(_rms_normalized(widen(x), scale, axis, epsilon), x.dtype)


@lowers("fused_rms_norm_ext", keeps_lod="x", near_zero="flat")
def fused_rms_norm_ext(x: Value, scale: Value, *, epsilon: float) -> Value:
    return rms_norm(x, scale, epsilon=epsilon)


@lowers("fused_rms_norm_quant", keeps_lod="x", near_zero="flat")
def fused_rms_norm(
    x: Value,
    bias: Value | None,
    residual: Value | None,
    norm_weight: Value,
    norm_bias: Value | None,
    *,
    epsilon: float,
    begin_norm_axis: int,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Value, Value | None]:
    """Paddle's kernels add the bias only if there is a residual."""
    require(quant_scale <= 0, "a quantised result (quant_scale above 0) is not supported")
    axis = axis_of(begin_norm_axis, x.rank)
    total = widen(x) if residual is None else _total(x, bias, residual, axis)
    y = _total(_rms_normalized(total, norm_weight, axis, epsilon), norm_bias, None, axis)
    return cast(y, x.dtype), None if residual is None else cast(total, x.dtype)


@lowers("fused_bias_residual_layernorm", keeps_lod="x", near_zero="flat")
def fused_layer_norm(
    x: Value,
    bias: Value | None,
    residual: Value | None,
    norm_weight: Value | None,
    norm_bias: Value | None,
    *,
    epsilon: float,
    residual_alpha: float = 1,
    begin_norm_axis: int,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Value, Value | None]:
    """Without a weight or a bias of its own it only adds. Otherwise `bias` needs a residual."""
    require(quant_scale <= 0, "a quantised result (quant_scale above 0) is not supported")
    axis = axis_of(begin_norm_axis, x.rank)
    scaled = None if residual is None else widen(residual) * residual_alpha
    if norm_weight is None and norm_bias is None:
        return cast(_total(x, bias, scaled, axis), x.dtype), None
    total = widen(x) if residual is None else _total(x, bias, scaled, axis)
    y = layer_norm(total, norm_weight, norm_bias, epsilon=epsilon, begin_norm_axis=axis)
    return cast(y, x.dtype), None if residual is None else cast(total, x.dtype)


@lowers("skip_layernorm", keeps_lod="x", near_zero="flat")
def skip_layernorm(
    x: Value, y: Value, scale: Value, bias: Value, *, epsilon: float, begin_norm_axis: int = -1
) -> Value:
    # Paddle's kernel takes the third size for the width of a row, whatever the rank.
    require(x.rank == 3, f"X must be [batch, steps, features], not of rank {x.rank}")
    require(axis_of(begin_norm_axis, x.rank) == x.rank - 1, "it normalises only the last axis")
    total = _total(x, None, y, -1)
    return cast(layer_norm(total, scale, bias, epsilon=epsilon, begin_norm_axis=-1), x.dtype)


@lowers("fused_fc_elementwise_layernorm", keeps_lod="x", near_zero="flat")
def fc_add_layer_norm(
    x: Value,
    w: Value,
    y: Value,
    bias0: Value | None,
    scale: Value | None,
    bias1: Value | None,
    *,
    x_num_col_dims: int = 1,
    activation_type: Literal["", "relu"] = "",
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> Value:
    require(begin_norm_axis == x_num_col_dims, "it normalises only the columns of the product")
    dense = _total(mul(x, w, x_num_col_dims=x_num_col_dims), bias0, None, -1)
    total = _total(op.Relu(dense) if activation_type else dense, None, y, -1)
    return cast(layer_norm(total, scale, bias1, epsilon=epsilon, begin_norm_axis=-1), x.dtype)


@lowers("fused_embedding_eltwise_layernorm", roles={"ids": "ids"})
def embeddings_layer_norm(
    ids: Sequence[Value], embs: Sequence[Value], bias: Value, scale: Value, *, epsilon: float = 1e-5
) -> Value:
    """The ids are [batch, steps], and may have a last axis of 1."""
    require(ids and len(ids) == len(embs), "it needs one table for each tensor of ids")
    rows = [
        widen(embedding(reshape(each, ids[0].shape[:2]), table))
        for each, table in zip(ids, embs, strict=True)
    ]
    y = layer_norm(reduce(op.Add, rows), scale, bias, epsilon=epsilon, begin_norm_axis=-1)
    return cast(y, embs[0].dtype)


def _total(x: Value, bias: Value | None, residual: Value | None, axis: int) -> Value:
    """x + residual + bias, in float32 for halves. The bias spans the axes from `axis` on."""
    total = widen(x)
    if residual is not None:
        total += cast(require_shape(residual, x.shape, "the residual"), total.dtype)
    return total if bias is None else total + reshape(cast(bias, total.dtype), x.shape[axis:])


def _rms_normalized(x: Value, weight: Value | None, axis: int, epsilon: float) -> Value:
    require(is_float(x.dtype), f"X must have a float dtype, not {x.dtype}")
    y = x / op.Sqrt(op.ReduceMean(x * x, list(range(axis, x.rank))) + epsilon)
    return y if weight is None else y * reshape(cast(weight, x.dtype), x.shape[axis:])
