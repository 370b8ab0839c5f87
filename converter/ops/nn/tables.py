"""The tables of ranking models: sparse ones, quantised ones and trees."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT32, INT64, DType, is_integer
from paddleops.converter.base.errors import Error, require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.ops.nn.embedding import embedding, lookup_table
from paddleops.converter.ops.reduction.ranking import searchsorted
from paddleops.converter.program.ir import Weight
from paddleops.converter.toolkit import (
    Value,
    cast,
    constant,
    fail_if,
    op,
    require_equal,
    reshape,
    slice_axis,
    squeeze,
    unsqueeze,
)
from paddleops.converter.toolkit.indices import fail_index_if

_NO_PADDING = -1


@lowers("lookup_selected_rows", keeps_lod="x", internal=True, roles={"x": "ids"})
def lookup_selected_rows(
    x: Value,
    weight: Value,
    rows: Value,
    *,
    padding_idx: int = _NO_PADDING,
    drops_last_axis: bool = False,
) -> Value:
    """An embedding whose table holds only the ids in `rows`. It is searched, never made dense."""
    require(is_integer(x.dtype), f"the ids must be integers, not {x.dtype}")
    stored = rows.constant
    if stored is None or not stored.size:
        raise Error("its table must be a saved one, with at least one row")
    if drops_last_axis:
        message = "the last dim of Ids must be 1; lookup_table_v2 takes any shape"
        require(x.rank >= 1, message)
        x = squeeze(require_equal(x, x.shape[-1], 1, message), -1)
    keys, firsts = np.unique(stored, return_index=True)  # of equal ids, Paddle finds the first
    ids = cast(x, INT64)
    nearest = searchsorted(constant(keys[:-1]), ids)
    is_stored = op.Equal(op.Gather(keys, nearest), ids) & (ids >= 0)
    is_padding = constant(False) if padding_idx == _NO_PADDING else op.Equal(ids, padding_idx)
    nearest = fail_index_if(nearest, ~(is_stored | is_padding), "an id is not a row of the table")
    vectors = op.Gather(weight, op.Gather(firsts.astype(INT64), nearest))
    if padding_idx == _NO_PADDING:
        return vectors
    return op.Where(unsqueeze(is_padding, -1), 0, vectors)


@lowers("lookup_table_dequant", keeps_lod="ids", roles={"ids": "ids"})
def lookup_table_dequant(w: Value, ids: Value, *, padding_idx: int = _NO_PADDING) -> Value:
    """A row holds its least and greatest number, and then four 8-bit levels in each float."""
    stored = w.weight
    if stored is None:
        raise Error("W must be a weight, since ONNX cannot read the bytes of a float")
    require(w.dtype == FLOAT32 and w.rank == 2, "W must be a matrix of float32")
    count, width = stored.shape
    require(width > 2, f"the rows of W must hold more than 2 numbers, not {width}")
    packed = Weight(INT32, (count, width - 2), lambda: stored.read()[:, 2:].copy().view(INT32))
    words = lookup_table(ids, current().weight(packed), padding_idx=padding_idx)
    levels = unsqueeze(cast(words, INT64) % 2**32, -1) / constant([1, 2**8, 2**16, 2**24]) % 256
    levels = reshape(cast(levels, FLOAT32), [*words.shape[:-1], 4 * (width - 2)])
    limits = Weight(FLOAT32, (count, 2), lambda: stored.read()[:, :2].copy())
    bounds = lookup_table(ids, current().weight(limits), padding_idx=padding_idx)
    low, high = (slice_axis(bounds, i, i + 1, axis=-1) for i in (0, 1))
    return (high - low) / 256 * levels + low


@lowers("tdm_child", roles={"x": "ids"})
def tdm_child(
    x: Value, tree_info: Value, *, child_nums: int = 1, dtype: DType = INT32
) -> tuple[Value, Value]:
    """A node's row holds its item, its layer, its parent and its children. Node 0 is none."""
    require({x.dtype, tree_info.dtype, dtype} <= {INT32, INT64}, "it takes only int32 and int64")
    require(tree_info.rank == 2 and child_nums > 0, "it needs a matrix, and a positive child_nums")
    message = "the rows of TreeInfo are too short for child_nums"
    tree = fail_if(tree_info, tree_info.shape[1] < 3 + child_nums, message)
    children = embedding(x, slice_axis(tree, 3, 3 + child_nums, axis=1))
    is_node = unsqueeze(~op.Equal(x, 0), -1)
    is_parent = is_node & ~op.Equal(slice_axis(children, 0, 1, axis=-1), 0)
    children = op.Where(is_parent, children, 0)
    items = squeeze(embedding(children, slice_axis(tree, 0, 1, axis=1)), -1)
    is_leaf = is_parent & ~op.Equal(items, 0)
    return cast(children, dtype).with_lod(x.lod), cast(is_leaf, dtype).with_lod(x.lod)
