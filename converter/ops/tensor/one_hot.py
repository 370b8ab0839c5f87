"""Encodings of class labels."""

from paddleops.converter.base.dtypes import FLOAT32, INT64, DType
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import Dim, Value, arange, cast, fail_if, op, squeeze, unsqueeze
from paddleops.converter.toolkit.indices import check_range, require_indices


@lowers("one_hot", keeps_lod="x")
def one_hot(
    x: Value, num_classes: Dim, *, dtype: DType = FLOAT32, allow_out_of_range: bool = False
) -> Value:
    require_indices(x)
    labels = fail_if(cast(x, INT64), num_classes < 1, "the depth must be at least 1")
    if not allow_out_of_range:
        labels = check_range(labels, num_classes, "a label must be from 0 to the depth - 1")
    return cast(op.Equal(unsqueeze(labels, -1), arange(num_classes)), dtype)


@lowers("one_hot_column", keeps_lod="x", internal=True)
def one_hot_column(
    x: Value, num_classes: Dim, *, dtype: DType = FLOAT32, allow_out_of_range: bool = False
) -> Value:
    """Paddle 1's form, where the classes take the place of a last axis of size 1."""
    is_column = x.rank >= 1 and (x.shape[-1] == 1 or isinstance(x.shape[-1], Value))
    require(is_column, "the last size of X must be 1")
    return one_hot(squeeze(x, -1), num_classes, dtype=dtype, allow_out_of_range=allow_out_of_range)


@lowers("shard_index", keeps_lod="x")
def shard_index(
    x: Value, *, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1
) -> Value:
    require_indices(x)
    require(index_num >= 1, f"index_num must be at least 1, not {index_num}")
    require(0 <= shard_id < nshards, f"shard_id {shard_id} is not one of {nshards} shards")
    size = -(-index_num // nshards)
    x = check_range(x, index_num, "an index must be from 0 to index_num - 1")
    return op.Where(op.Equal(x // size, shard_id), x % size, ignore_value)
