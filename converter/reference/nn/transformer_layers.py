"""Whole layers of a transformer, each saved as one op. As at inference, nothing is dropped."""

from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.nn.attention import attend
from paddleops.converter.reference.nn.fused import ACTIVATIONS, linear
from paddleops.converter.reference.nn.normalization import layer_norm

DropoutMode = Literal["downgrade_in_infer", "upscale_in_train"]


@computes("fused_attention")
def fused_attention(
    x: Array,
    ln_scale: Array | None,
    ln_bias: Array | None,
    qkv_weight: Array,
    qkv_bias: Array | None,
    cache_kv: Array | None,
    src_mask: Array | None,
    out_linear_weight: Array,
    out_linear_bias: Array | None,
    ln_scale_2: Array | None,
    ln_bias_2: Array | None,
    *,
    num_heads: int = -1,
    transpose_qkv_wb: bool = False,
    pre_layer_norm: bool = False,
    epsilon: float = 1e-5,
    attn_dropout_rate: float = 0.5,
    attn_dropout_fix_seed: bool = False,
    attn_dropout_seed: int = 0,
    attn_dropout_implementation: DropoutMode = "upscale_in_train",
    dropout_rate: float = 0.5,
    dropout_fix_seed: bool = False,
    dropout_seed: int = 0,
    dropout_implementation: DropoutMode = "downgrade_in_infer",
    ln_epsilon: float = 1e-5,
    add_residual: bool = True,
    ring_id: Literal[-1] = -1,
) -> tuple[Array | None, ...]:
    require(add_residual or pre_layer_norm, "without pre_layer_norm, it needs add_residual")
    y = x.astype(FLOAT64)
    if pre_layer_norm:
        y = layer_norm(y, ln_scale, ln_bias, epsilon=epsilon, begin_norm_axis=2)
    if transpose_qkv_wb:
        require(num_heads > 0, f"it cannot have {num_heads} heads")
        qkv_weight = qkv_weight.T.reshape(3, num_heads, -1, x.shape[2])
    q, k, v = _projections(y, qkv_weight, qkv_bias)
    if cache_kv is not None:
        k, v = np.concatenate([cache_kv.swapaxes(2, 3), [k, v]], axis=2)
        cache_kv = np.stack([k, v]).swapaxes(2, 3).astype(x.dtype)
    y = attend(q, k, v, q.shape[3] ** -0.5, src_mask)
    y *= _kept(attn_dropout_rate, attn_dropout_implementation)
    y = linear(y.reshape(*x.shape[:2], len(out_linear_weight)), out_linear_weight, out_linear_bias)
    y = y * _kept(dropout_rate, dropout_implementation) + (x if add_residual else 0)
    if not pre_layer_norm:
        y = layer_norm(y, ln_scale_2, ln_bias_2, epsilon=ln_epsilon, begin_norm_axis=2)
    return *[None] * 18, cache_kv, y.astype(x.dtype)


@computes("multihead_matmul", keeps_lod="input")
def multihead_matmul(
    input: Array,
    w: Array,
    bias: Array,
    bias_qk: Array | None,
    *,
    transpose_q: Literal[False] = False,
    transpose_k: Literal[True] = True,
    transpose_v: Literal[False] = False,
    alpha: float = 1,
    head_number: int = 1,
) -> Array:
    weight = w.reshape(len(w), 3, head_number, -1).transpose(1, 2, 3, 0)
    q, k, v = _projections(input.astype(FLOAT64), weight, bias)
    y = attend(q, k, v, alpha, bias_qk)
    return y.reshape(*input.shape[:2], bias.size // 3).astype(input.dtype)


@computes("fused_feedforward", keeps_lod="x")
def fused_feedforward(
    x: Array,
    dropout1_seed: Array | None,
    dropout2_seed: Array | None,
    linear1_weight: Array,
    linear1_bias: Array | None,
    linear2_weight: Array,
    linear2_bias: Array | None,
    ln1_scale: Array | None,
    ln1_bias: Array | None,
    ln2_scale: Array | None,
    ln2_bias: Array | None,
    *,
    pre_layer_norm: bool = False,
    ln1_epsilon: float = 1e-5,
    ln2_epsilon: float = 1e-5,
    act_method: Literal["relu", "gelu"] = "gelu",
    dropout1_prob: float = 0.5,
    dropout2_prob: float = 0.5,
    dropout1_implementation: DropoutMode = "downgrade_in_infer",
    dropout2_implementation: DropoutMode = "downgrade_in_infer",
    dropout1_fix_seed: bool = False,
    dropout2_fix_seed: bool = False,
    dropout1_seed_val: int = 0,
    dropout2_seed_val: int = 0,
    add_residual: bool = True,
    ring_id: Literal[-1] = -1,
) -> Array:
    require(add_residual or pre_layer_norm, "without pre_layer_norm, it needs add_residual")
    y = x.astype(FLOAT64)
    if pre_layer_norm:
        y = layer_norm(y, ln1_scale, ln1_bias, epsilon=ln1_epsilon, begin_norm_axis=-1)
    y = ACTIVATIONS[act_method](linear(y, linear1_weight, linear1_bias))
    y = linear(y * _kept(dropout1_prob, dropout1_implementation), linear2_weight, linear2_bias)
    y = y * _kept(dropout2_prob, dropout2_implementation) + (x if add_residual else 0)
    if not pre_layer_norm:
        y = layer_norm(y, ln2_scale, ln2_bias, epsilon=ln2_epsilon, begin_norm_axis=-1)
    return y.astype(x.dtype)


@computes("fused_bias_dropout_residual_layer_norm", keeps_lod="x")
def bias_dropout_residual_layer_norm(
    x: Array,
    residual: Array,
    bias: Array | None,
    ln_scale: Array | None,
    ln_bias: Array | None,
    *,
    dropout_rate: float = 0.5,
    dropout_fix_seed: bool = True,
    dropout_seed: int = 0,
    dropout_implementation: DropoutMode = "downgrade_in_infer",
    ln_epsilon: float = 1e-5,
) -> Array:
    require_shape(residual, x.shape, "the residual")
    y = x.astype(FLOAT64) + (0 if bias is None else bias)
    y = y * _kept(dropout_rate, dropout_implementation) + residual
    return layer_norm(y, ln_scale, ln_bias, epsilon=ln_epsilon, begin_norm_axis=-1).astype(x.dtype)


@computes("fused_dropout_add", keeps_lod="x")
def fused_dropout_add(
    x: Array,
    y: Array,
    seed_tensor: Any = None,
    p: float = 0.5,
    *,
    mode: Literal["downgrade_in_infer", "downscale_in_infer", "upscale_in_train"],
    seed: int = 0,
    fix_seed: bool = False,
) -> Array:
    require_shape(y, x.shape, "the residual")
    return np.asarray(x * _kept(p, mode) + y).astype(x.dtype)


def _kept(rate: float, mode: str) -> float:
    return 1 if mode == "upscale_in_train" else 1 - rate


def _projections(x: Array, weight: Array, bias: Array | None) -> Array:
    """[3, batch, steps, heads, width], from a weight of [3, heads, width, features]."""
    result = np.einsum("bsf,phwf->pbshw", x, weight.astype(FLOAT64), optimize=True)
    return result if bias is None else result + bias.reshape(3, 1, 1, *weight.shape[1:3])
