"""Scaled dot-product attention, one head at a time."""

from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


@computes("flash_attn")
def flash_attn(
    q: Array,
    k: Array,
    v: Array,
    fixed_seed_offset: Any = None,
    attn_mask: Array | None = None,
    *,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
) -> Array:
    require(not causal or attn_mask is None, "it cannot be causal and also have a mask")
    require(not causal or q.shape[1] == k.shape[1], "if causal, it needs as many queries as keys")
    return memory_efficient_attention(q, k, v, attn_mask, causal=causal)


@computes("flash_attn_v3")
def flash_attn_v3(
    q: Array,
    k: Array,
    v: Array,
    *,
    softmax_scale: float,
    is_causal: bool = False,
    window_size_left: Literal[-1] = -1,
    window_size_right: Literal[-1] = -1,
    softcap: Literal[0] = 0,
    num_splits: int = 1,
    manual_set_pack_gqa: bool = False,
    pack_gqa_: bool = False,
    sm_margin: int = 0,
) -> Array:
    queries, keys = q.shape[1], k.shape[1]
    future = np.triu(np.full((queries, keys), -np.inf), keys - queries + 1)
    return attend(q, k, v, softmax_scale, future if is_causal else None)


@computes("flash_attn_qkvpacked")
def flash_attn_qkvpacked(
    qkv: Array,
    fixed_seed_offset: Any = None,
    attn_mask: Array | None = None,
    *,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
) -> Array:
    q, k, v = unpack_qkv(qkv)
    return flash_attn(q, k, v, None, attn_mask, causal=causal)


def unpack_qkv(qkv: Array) -> tuple[Array, Array, Array]:
    *queries, k, v = np.moveaxis(qkv, -3, 0)
    return np.concatenate(queries, axis=-2), k, v


@computes("flashmask_attention")
def flashmask_attention(
    q: Array,
    k: Array,
    v: Array,
    startend_row_indices: Array,
    fixed_seed_offset: Any = None,
    *,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
) -> Array:
    require(not causal or q.shape[1] == k.shape[1], "if causal, it needs as many queries as keys")
    (batch, queries, heads, _), indices = q.shape, startend_row_indices.clip(0)
    require(indices.shape[3] in ((1, 2) if causal else (2, 4)), "too few or too many indices")
    bias = np.zeros((batch, indices.shape[1], queries, k.shape[1]))
    for sample, head, key in np.ndindex(indices.shape[:3]):
        bounds = indices[sample, head, key].tolist()
        if len(bounds) == 1:
            bounds = [bounds[0], queries]
        elif len(bounds) == 2 and not causal:
            bounds = [bounds[0], queries, 0, bounds[1]]
        for start, end in zip(bounds[::2], bounds[1::2], strict=True):
            bias[sample, head, start:end, key] = -np.inf
    bias = bias.repeat(heads // indices.shape[1], axis=1)
    return attend(q, k, v, q.shape[3] ** -0.5, bias, causal)


@computes("memory_efficient_attention")
def memory_efficient_attention(
    query: Array,
    key: Array,
    value: Array,
    bias: Array | None = None,
    cu_seqlens_q: Array | None = None,
    cu_seqlens_k: Array | None = None,
    causal_diagonal: Array | None = None,
    seqlen_k: Array | None = None,
    max_seqlen_q: Any = None,
    max_seqlen_k: Any = None,
    *,
    causal: bool = False,
    dropout_p: float = 0.0,
    scale: float = -1.0,
) -> Array:
    cuts = cu_seqlens_q, cu_seqlens_k, causal_diagonal, seqlen_k
    require(all(cut is None for cut in cuts), "block-diagonal masks are not supported")
    factor = query.shape[3] ** -0.5 if scale < 0 else scale
    return attend(query, key, value, factor, bias, causal)


@computes("variable_length_memory_efficient_attention")
def variable_length_attention(
    query: Array,
    key: Array,
    value: Array,
    seq_lens: Array,
    kv_seq_lens: Array,
    mask: Array | None = None,
    *,
    scale: float,
    causal: Literal[False] = False,
    pre_cache_length: Literal[0] = 0,
) -> Array:
    require((seq_lens == query.shape[2]).all(), "each of seq_lens must be the number of queries")
    bias = np.zeros((*query.shape[:3], key.shape[2])) + (0 if mask is None else mask)
    for sample, length in zip(bias, kv_seq_lens.ravel(), strict=True):
        sample[..., length:] = -np.inf
    q, k, v = (x.swapaxes(1, 2) for x in (query, key, value))
    return attend(q, k, v, scale, bias, causal=False).swapaxes(1, 2)


@computes("fused_softmax_mask_upper_triangle")
def causal_softmax(x: Array) -> Array:
    return _weights(x.astype(FLOAT64), causal=True).astype(x.dtype)


def attend(
    q: Array, k: Array, v: Array, scale: float, bias: Array | None, causal: bool = False
) -> Array:
    """The operands are [batch, steps, heads, width]."""
    batch, queries, heads, _ = q.shape
    biases = np.broadcast_to(0 if bias is None else bias, (batch, heads, queries, k.shape[1]))
    result = np.zeros((batch, queries, heads, v.shape[3]), q.dtype)
    for sample, head in np.ndindex(batch, heads):
        group = head * k.shape[2] // heads
        products = q[sample, :, head].astype(FLOAT64) @ k[sample, :, group].T
        weights = _weights(products * scale + biases[sample, head], causal)
        result[sample, :, head] = weights @ v[sample, :, group]
    return result


def _weights(scores: Array, causal: bool) -> Array:
    """The softmax of each row. A row with nothing to see gives zeros."""
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=np.bool_), scores, -np.inf)
    log_total = np.logaddexp.reduce(scores, axis=-1, keepdims=True)
    return np.exp(scores - np.where(np.isneginf(log_total), 0, log_total))
