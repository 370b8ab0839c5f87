"""Attention within each of many sequences, which lie end to end and are cut by offsets."""

from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.nn.attention import attend, unpack_qkv


@computes("flash_attn_unpadded")
def flash_attn_unpadded(
    q: Array,
    k: Array,
    v: Array,
    cu_seqlens_q: Array,
    cu_seqlens_k: Array,
    fixed_seed_offset: Any = None,
    attn_mask: Array | None = None,
    max_seqlen_q: Any = None,
    max_seqlen_k: Any = None,
    *,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
) -> Array:
    require(attn_mask is None, "a mask is not supported")
    require(len(cu_seqlens_q) == len(cu_seqlens_k), "the offsets differ in count")
    is_square = np.array_equal(cu_seqlens_q, cu_seqlens_k)
    require(is_square or not causal, "if causal, it needs as many queries as keys")
    parts = _cut(q, cu_seqlens_q), _cut(k, cu_seqlens_k), _cut(v, cu_seqlens_k)
    results = [attend(a, b, c, scale, None, causal) for a, b, c in zip(*parts, strict=True)]
    return np.concatenate(results, axis=1)[0]


@computes("flash_attn_varlen_qkvpacked")
def flash_attn_varlen_qkvpacked(
    qkv: Array,
    cu_seqlens_q: Array,
    cu_seqlens_k: Array,
    fixed_seed_offset: Any = None,
    attn_mask: Array | None = None,
    max_seqlen_q: Any = None,
    max_seqlen_k: Any = None,
    *,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
    varlen_padded: Literal[False],
) -> Array:
    q, k, v = unpack_qkv(qkv)
    offsets = cu_seqlens_q, cu_seqlens_k
    return flash_attn_unpadded(q, k, v, *offsets, None, attn_mask, scale=scale, causal=causal)


def _cut(x: Array, offsets: Array) -> list[Array]:
    """Each sequence, as a batch of one."""
    is_sound = offsets[0] == 0 and offsets[-1] == len(x) and (np.diff(offsets) >= 0).all()
    require(is_sound, "offsets must start at 0, never decrease and end at the number of rows")
    return np.split(x[None], offsets[1:-1], axis=1)
