"""Looking rows up in a table."""

from typing import Literal

from paddleops.converter.base.dtypes import INT32, INT64, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.sequence._operands import only_level
from paddleops.converter.toolkit import Value, as_rows, cast, op, require_equal, squeeze, unsqueeze
from paddleops.converter.toolkit.indices import gather_in_range

NO_PADDING = -1
BAD_ID = "an id is negative or beyond the table"


@lowers("embedding", keeps_lod="x", roles={"x": "ids"}, on_complex=overloads.linear_in("weight"))
def embedding(
    x: Value, weight: Value, *, padding_idx: int = NO_PADDING, sparse: bool = False
) -> Value:
    require(is_integer(x.dtype), f"the ids must be integers, not {x.dtype}")
    require(weight.rank == 2, f"the table must have rank 2, not {weight.rank}")
    ids = x if x.dtype == INT32 else cast(x, INT64)
    count = weight.shape[0]
    if padding_idx == NO_PADDING:
        return gather_in_range("Gather", weight, ids, 0, BAD_ID)
    is_padding = op.Equal(ids, padding_idx)
    is_row = isinstance(count, int) and 0 <= padding_idx < count
    ids = ids if is_row else op.Where(is_padding, 0, ids)
    rows = gather_in_range("Gather", weight, ids, 0, BAD_ID)
    return op.Where(unsqueeze(is_padding, -1), 0, rows)


@lowers("lookup_table", keeps_lod="x", roles={"x": "ids"})
def lookup_table(x: Value, weight: Value, *, padding_idx: int = NO_PADDING) -> Value:
    message = "the last dim of Ids must be 1; lookup_table_v2 takes any shape"
    require(x.rank >= 1, message)
    ids = squeeze(require_equal(x, x.shape[-1], 1, message), -1)
    return embedding(ids, weight, padding_idx=padding_idx)


@lowers("fused_embedding_seq_pool", roles={"x": "ids"})
def fused_embedding_seq_pool(
    x: Value, weight: Value, *, combiner: Literal["sum"] = "sum", padding_idx: int = NO_PADDING
) -> Value:
    vectors = as_rows(embedding(x, weight, padding_idx=padding_idx))
    return only_level(x, "Ids").reduce(vectors, "add")
