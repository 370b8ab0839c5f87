"""Attention within each of many sequences, which lie end to end and are cut by offsets."""

from typing import Any, Literal

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.nn.attention import flash, unpack_qkv
from paddleops.converter.toolkit import (
    Value,
    cast,
    full,
    loop,
    op,
    require_equal,
    slice_axis,
    squeeze,
    unsqueeze,
    with_shape,
)
from paddleops.converter.toolkit.checks import check_offsets
from paddleops.converter.toolkit.control.accumulator import (
    append_rows,
    concat_rows,
    new_accumulator,
)

_OFFSETS = {"cu_seqlens_q": "row_offsets", "cu_seqlens_k": "row_offsets"}


@lowers("flash_attn_unpadded", roles=_OFFSETS)
def flash_attn_unpadded(
    q: Value,
    k: Value,
    v: Value,
    cu_seqlens_q: Value,
    cu_seqlens_k: Value,
    fixed_seed_offset: Any = None,
    attn_mask: Value | None = None,
    max_seqlen_q: Any = None,
    max_seqlen_k: Any = None,
    *,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
) -> Value:
    """One sequence at a time, so that no score is computed between two of them."""
    require(attn_mask is None, "a mask is not supported")
    require(q.rank == k.rank == v.rank == 3, "its operands must be [rows, heads, width]")
    queries = check_offsets(cast(cu_seqlens_q, INT64), q.shape[0], "cu_seqlens_q")
    keys = check_offsets(cast(cu_seqlens_k, INT64), k.shape[0], "cu_seqlens_k")
    queries = require_equal(queries, queries.shape[0], keys.shape[0], "the offsets differ in count")
    row_shape = [q.shape[1], v.shape[2]]

    def next_sequence(index: Value, results: Value) -> list[Value]:
        def rows(x: Value, offsets: Value) -> Value:
            start, end = op.Gather(offsets, index), op.Gather(offsets, index + 1)
            return unsqueeze(slice_axis(x, start, end), 0)

        result = flash(rows(q, queries), rows(k, keys), rows(v, keys), scale, None, causal)
        return [append_rows(results, squeeze(result, 0))]

    empty = new_accumulator(full([0, *row_shape], 0, q.dtype))
    (results,) = loop(next_sequence, [empty], trips=queries.shape[0] - 1)
    return with_shape(concat_rows(results, row_shape), [q.shape[0], *row_shape])


@lowers("flash_attn_varlen_qkvpacked", roles=_OFFSETS)
def flash_attn_varlen_qkvpacked(
    qkv: Value,
    cu_seqlens_q: Value,
    cu_seqlens_k: Value,
    fixed_seed_offset: Any = None,
    attn_mask: Value | None = None,
    max_seqlen_q: Any = None,
    max_seqlen_k: Any = None,
    *,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    rng_name: str = "",
    varlen_padded: Literal[False],
) -> Value:
    require(qkv.rank == 4, "qkv must be [rows, heads / groups + 2, groups, width]")
    q, k, v = unpack_qkv(qkv)
    offsets = cu_seqlens_q, cu_seqlens_k
    return flash_attn_unpadded(q, k, v, *offsets, None, attn_mask, scale=scale, causal=causal)
