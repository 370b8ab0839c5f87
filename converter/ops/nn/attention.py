"""Scaled dot-product attention, which Paddle saves as one op on a machine with a GPU."""

import math
from typing import Any, Literal

from paddleops.converter.base.dtypes import FLOAT32, INT64, is_float
from paddleops.converter.base.errors import Error, require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.linalg.matmul import matmul
from paddleops.converter.toolkit import (
    Value,
    arange,
    broadcast_to,
    cast,
    fail_if,
    op,
    require_equal,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)

_SWAP_STEPS_AND_HEADS = [0, 2, 1, 3]


@lowers("flash_attn")
def flash_attn(
    q: Value,
    k: Value,
    v: Value,
    fixed_seed_offset: Any = None,
    attn_mask: Value | None = None,
    *,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
) -> Value:
    """As at inference: nothing is dropped."""
    require(not causal or attn_mask is None, "it cannot be causal and also have a mask")
    return flash(q, k, v, None, attn_mask, causal)


@lowers("flash_attn_v3")
def flash_attn_v3(
    q: Value,
    k: Value,
    v: Value,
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
) -> Value:
    """If it is causal, the last query sees the last key, however many there are of each."""
    q, k, v = map(_heads_first, (q, k, v))
    if not is_causal or q.shape[2] == k.shape[2]:
        result = attend(q, k, v, softmax_scale, None, is_causal)
    else:
        last_seen = unsqueeze(arange(q.shape[2]) + (k.shape[2] - q.shape[2]), 1)
        result = attend(q, k, v, softmax_scale, as_bias(arange(k.shape[2]) > last_seen))
    return transpose(result, _SWAP_STEPS_AND_HEADS)


@lowers("flash_attn_qkvpacked")
def flash_attn_qkvpacked(
    qkv: Value,
    fixed_seed_offset: Any = None,
    attn_mask: Value | None = None,
    *,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
) -> Value:
    require(qkv.rank == 5, "qkv must be [batch, steps, heads / groups + 2, groups, width]")
    q, k, v = unpack_qkv(qkv)
    return flash_attn(q, k, v, None, attn_mask, causal=causal)


def unpack_qkv(qkv: Value) -> tuple[Value, Value, Value]:
    """Along the third axis from the end come all the queries, then the keys, then the values."""
    *rows, parts, groups, width = qkv.shape
    q = reshape(slice_axis(qkv, 0, parts - 2, -3), [*rows, (parts - 2) * groups, width])
    return q, op.Gather(qkv, parts - 2, axis=len(rows)), op.Gather(qkv, parts - 1, axis=len(rows))


@lowers("flashmask_attention")
def flashmask_attention(
    q: Value,
    k: Value,
    v: Value,
    startend_row_indices: Value,
    fixed_seed_offset: Any = None,
    *,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
) -> Value:
    """For each key, the indices bound one or two runs of queries that may not see it."""
    require(startend_row_indices.rank == 4, "its indices must be [batch, heads, keys, bounds]")
    count = startend_row_indices.shape[3]
    allowed = (1, 2) if causal else (2, 4)
    if not isinstance(count, int) or count not in allowed:
        raise Error(f"it needs {allowed[0]} or {allowed[1]} indices for each key")
    indices = cast(startend_row_indices, INT64)
    if indices.shape[1] != 1:
        indices = _for_each_head(indices, _heads_first(q))
    rows = unsqueeze(arange(q.shape[1]), 1)
    past = [rows >= unsqueeze(op.Gather(indices, i, axis=3), 2) for i in range(count)]
    if count == 4:
        is_hidden = (past[0] & ~past[1]) | (past[2] & ~past[3])
    elif count == 2:
        is_hidden = past[0] & ~past[1] if causal else past[0] | ~past[1]
    else:
        is_hidden = past[0]
    return flash(q, k, v, None, as_bias(is_hidden), causal)


def as_bias(is_hidden: Value) -> Value:
    return op.Where(is_hidden, cast(-math.inf, FLOAT32), 0)


def flash(
    q: Value, k: Value, v: Value, scale: float | None, mask: Value | None, causal: bool
) -> Value:
    q, k, v = map(_heads_first, (q, k, v))
    if causal:
        # Versions of FlashAttention disagree on the corner that the triangle starts from.
        q = require_equal(q, q.shape[2], k.shape[2], "if causal, it needs as many queries as keys")
    return transpose(attend(q, k, v, scale, mask, causal), _SWAP_STEPS_AND_HEADS)


@lowers("memory_efficient_attention")
def memory_efficient_attention(
    query: Value,
    key: Value,
    value: Value,
    bias: Value | None = None,
    cu_seqlens_q: Value | None = None,
    cu_seqlens_k: Value | None = None,
    causal_diagonal: Value | None = None,
    seqlen_k: Value | None = None,
    max_seqlen_q: Any = None,
    max_seqlen_k: Any = None,
    *,
    causal: bool = False,
    dropout_p: float = 0.0,
    scale: float = -1.0,
) -> Value:
    """As at inference: nothing is dropped. A negative scale asks for the usual one."""
    cuts = cu_seqlens_q, cu_seqlens_k, causal_diagonal, seqlen_k
    require(all(cut is None for cut in cuts), "block-diagonal masks are not supported")
    q, k, v = map(_heads_first, (query, key, value))
    result = attend(q, k, v, None if scale < 0 else scale, bias, causal)
    return transpose(result, _SWAP_STEPS_AND_HEADS)


@lowers("variable_length_memory_efficient_attention")
def variable_length_attention(
    query: Value,
    key: Value,
    value: Value,
    seq_lens: Value,
    kv_seq_lens: Value,
    mask: Value | None = None,
    *,
    scale: float,
    causal: Literal[False] = False,
    pre_cache_length: Literal[0] = 0,
) -> Value:
    """Here the heads already come before the steps."""
    require(query.rank == key.rank == value.rank == 4, "its operands must have rank 4")
    is_padded = ~op.Equal(cast(seq_lens, INT64), query.shape[2])
    query = fail_if(query, is_padded, "each of seq_lens must be the number of queries")
    is_padding = arange(key.shape[2]) >= reshape(cast(kv_seq_lens, INT64), [-1, 1, 1, 1])
    bias = op.Where(is_padding, cast(-math.inf, query.dtype), 0 if mask is None else mask)
    return attend(query, key, value, scale, bias, causal=False)


@lowers("fused_softmax_mask_upper_triangle")
def causal_softmax(x: Value) -> Value:
    require(x.rank == 4, f"X must have rank 4, not {x.rank}")
    return op.Softmax(_without_future(x), axis=-1)


def _heads_first(x: Value) -> Value:
    require(x.rank == 4, "its operands must be [batch, steps, heads, width]")
    return transpose(x, _SWAP_STEPS_AND_HEADS)


def attend(
    q: Value, k: Value, v: Value, scale: float | None, bias: Value | None, causal: bool = False
) -> Value:
    """The operands are [batch, heads, steps, width]."""
    dtype = q.dtype
    require(is_float(dtype) and dtype == k.dtype == v.dtype, "its operands need one float dtype")
    # Paddle's kernels keep the scores in float32, where float16 could overflow.
    wide = dtype if dtype.itemsize > 2 else FLOAT32
    q, k, v = (cast(_for_each_head(x, q), wide) for x in (q, k, v))
    factor = 1 / op.Sqrt(cast(q.shape[3], wide)) if scale is None else scale
    scores = matmul(q * factor, k, transpose_y=True)
    if bias is not None:
        require(bias.rank in (2, 4) and is_float(bias.dtype), "its mask must be 2-D or 4-D floats")
        scores += cast(bias, wide)
    if causal:
        scores = _without_future(scores)
    result = matmul(op.Softmax(scores, axis=-1), v)
    if bias is not None:
        # A query that may see no key gives zeros.
        sees_none = op.Equal(op.ReduceMax(scores, [-1], keepdims=1), -math.inf)
        result = op.Where(sees_none, 0, result)
    return cast(result, dtype)


def _for_each_head(x: Value, q: Value) -> Value:
    """In grouped-query attention, neighbouring heads share their keys and values."""
    (batch, groups, steps, width), heads = x.shape, q.shape[1]
    if groups == heads:
        return x
    if isinstance(heads, int) and isinstance(groups, int):
        require(groups and heads % groups == 0, f"{heads} heads do not fit {groups} groups")
    repeated = broadcast_to(unsqueeze(x, 2), [batch, groups, heads // groups, steps, width])
    return reshape(repeated, [batch, heads, steps, width])


def _without_future(scores: Value) -> Value:
    is_future = arange(scores.shape[3]) > unsqueeze(arange(scores.shape[2]), 1)
    return op.Where(is_future, -math.inf, scores)
