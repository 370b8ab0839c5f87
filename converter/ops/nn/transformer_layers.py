"""Whole layers of a transformer, each saved as one op. As at inference, nothing is dropped."""

from typing import Any, Literal

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.elementwise.activations import DropoutMode, dropout
from paddleops.converter.ops.nn.attention import attend
from paddleops.converter.ops.nn.fused import activate, linear
from paddleops.converter.ops.nn.normalization import layer_norm
from paddleops.converter.toolkit import Dim, Scalar, Value, op, reshape, transpose, unsqueeze
from paddleops.converter.toolkit.checks import require_shape

# The results of `fused_attention` that come before the cache, and that only training reads.
_INTERMEDIATES = (None,) * 18


@lowers("fused_attention")
def fused_attention(
    x: Value,
    ln_scale: Value | None,
    ln_bias: Value | None,
    qkv_weight: Value,
    qkv_bias: Value | None,
    cache_kv: Value | None,
    src_mask: Value | None,
    out_linear_weight: Value,
    out_linear_bias: Value | None,
    ln_scale_2: Value | None,
    ln_bias_2: Value | None,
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
) -> tuple[Value | None, ...]:
    require(add_residual or pre_layer_norm, "without pre_layer_norm, it needs add_residual")
    heads: Dim = num_heads
    if not transpose_qkv_wb:
        require(qkv_weight.rank == 4, "its weight must be [3, heads, width, features]")
        heads = qkv_weight.shape[1]
        qkv_weight = transpose(reshape(qkv_weight, [-1, qkv_weight.shape[3]]), [1, 0])
    source = _normalized(x, ln_scale, ln_bias, epsilon) if pre_layer_norm else x
    q, k, v = _split_heads(source, qkv_weight, qkv_bias, heads)
    if cache_kv is not None:
        k, v = (op.Concat(op.Gather(cache_kv, i), new, axis=2) for i, new in enumerate((k, v)))
        cache_kv = op.Concat(unsqueeze(k, 0), unsqueeze(v, 0), axis=0)
    y = _merge_heads(attend(q, k, v, None, src_mask))
    y = dropout(y, p=attn_dropout_rate, mode=attn_dropout_implementation)
    y = linear(y, out_linear_weight, out_linear_bias)
    y = dropout(y, p=dropout_rate, mode=dropout_implementation)
    y = x + y if add_residual else y
    y = y if pre_layer_norm else _normalized(y, ln_scale_2, ln_bias_2, ln_epsilon)
    return *_INTERMEDIATES, cache_kv, y


@lowers("multihead_matmul", keeps_lod="input")
def multihead_matmul(
    input: Value,
    w: Value,
    bias: Value,
    bias_qk: Value | None,
    *,
    transpose_q: Literal[False] = False,
    transpose_k: Literal[True] = True,
    transpose_v: Literal[False] = False,
    alpha: float = 1,
    head_number: int = 1,
) -> Value:
    """The weight is [features, 3, heads * width]."""
    q, k, v = _split_heads(input, reshape(w, [w.shape[0], -1]), bias, head_number)
    return _merge_heads(attend(q, k, v, alpha, bias_qk))


@lowers("fused_feedforward", keeps_lod="x")
def fused_feedforward(
    x: Value,
    dropout1_seed: Value | None,
    dropout2_seed: Value | None,
    linear1_weight: Value,
    linear1_bias: Value | None,
    linear2_weight: Value,
    linear2_bias: Value | None,
    ln1_scale: Value | None,
    ln1_bias: Value | None,
    ln2_scale: Value | None,
    ln2_bias: Value | None,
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
) -> Value:
    require(add_residual or pre_layer_norm, "without pre_layer_norm, it needs add_residual")
    y = _normalized(x, ln1_scale, ln1_bias, ln1_epsilon) if pre_layer_norm else x
    y = activate(linear(y, linear1_weight, linear1_bias), act_method)
    y = dropout(y, p=dropout1_prob, mode=dropout1_implementation)
    y = linear(y, linear2_weight, linear2_bias)
    y = dropout(y, p=dropout2_prob, mode=dropout2_implementation)
    y = x + y if add_residual else y
    return y if pre_layer_norm else _normalized(y, ln2_scale, ln2_bias, ln2_epsilon)


@lowers("fused_bias_dropout_residual_layer_norm", keeps_lod="x", near_zero="flat")
def bias_dropout_residual_layer_norm(
    x: Value,
    residual: Value,
    bias: Value | None,
    ln_scale: Value | None,
    ln_bias: Value | None,
    *,
    dropout_rate: float = 0.5,
    dropout_fix_seed: bool = True,
    dropout_seed: int = 0,
    dropout_implementation: DropoutMode = "downgrade_in_infer",
    ln_epsilon: float = 1e-5,
) -> Value:
    biased = x if bias is None else x + bias
    total = fused_dropout_add(biased, residual, p=dropout_rate, mode=dropout_implementation)
    return _normalized(total, ln_scale, ln_bias, ln_epsilon)


@lowers("fused_dropout_add", keeps_lod="x")
def fused_dropout_add(
    x: Value,
    y: Value,
    seed_tensor: Any = None,
    p: Scalar = 0.5,
    *,
    mode: Literal["downgrade_in_infer", "downscale_in_infer", "upscale_in_train"],
    seed: int = 0,
    fix_seed: bool = False,
) -> Value:
    kept = x if mode == "upscale_in_train" else dropout(x, p=p)
    return kept + require_shape(y, x.shape, "the residual")


def _normalized(x: Value, scale: Value | None, bias: Value | None, epsilon: float) -> Value:
    return layer_norm(x, scale, bias, epsilon=epsilon, begin_norm_axis=-1)


def _split_heads(x: Value, weight: Value, bias: Value | None, heads: Dim) -> list[Value]:
    """The queries, keys and values, each [batch, heads, steps, width]."""
    require(x.rank == 3, f"X must be [batch, steps, features], not of rank {x.rank}")
    require(isinstance(heads, Value) or heads > 0, f"it cannot have {heads} heads")
    width = weight.shape[1] // (3 * heads)
    packed = reshape(linear(x, weight, bias), [*x.shape[:2], 3, heads, width])
    return [transpose(op.Gather(packed, part, axis=2), [0, 2, 1, 3]) for part in range(3)]


def _merge_heads(x: Value) -> Value:
    batch, heads, steps, width = x.shape
    return reshape(transpose(x, [0, 2, 1, 3]), [batch, steps, heads * width])
