"""The tables of ranking models: sparse ones, quantised ones and trees."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT32, INT64, Array, DType, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.nn.embedding import lookup_table
from paddleops.converter.reference.ragged import Ragged


@computes("lookup_selected_rows", keeps_lod="x")
def lookup_selected_rows(
    x: Array,
    weight: Array,
    rows: Array,
    *,
    padding_idx: int = -1,
    drops_last_axis: bool = False,
) -> Array:
    require(is_integer(x.dtype), "the ids must be integers")
    if drops_last_axis:
        require(x.shape[-1:] == (1,), "the last dim of Ids must be 1")
        x = x[..., 0]
    places = {key: place for place, key in reversed(list(enumerate(rows.tolist())))}
    out = np.zeros((*x.shape, weight.shape[1]), weight.dtype)
    for index, key in np.ndenumerate(x):
        if key == padding_idx != -1:
            continue
        require(key >= 0 and key in places, "an id is not a row of the table")
        out[index] = weight[places[key]]
    return out


@computes("lookup_table_dequant", keeps_lod="ids")
def lookup_table_dequant(w: Array, ids: Array, *, padding_idx: int = -1) -> Array:
    require(w.dtype == FLOAT32 and w.ndim == 2, "W must be a matrix of float32")
    require(w.shape[1] > 2, "the rows of W must hold more than 2 numbers")
    rows = lookup_table(ids, w, padding_idx=padding_idx)
    low, high, levels = rows[..., :1], rows[..., 1:2], rows.view(np.uint8)[..., 8:]
    return (high - low) / np.float32(256) * levels + low


@computes("tdm_child")
def tdm_child(
    x: Ragged, tree_info: Array, *, child_nums: int = 1, dtype: DType = INT32
) -> tuple[Ragged, Ragged]:
    dtypes = {x.data.dtype, tree_info.dtype, dtype}
    require(dtypes <= {INT32, INT64}, "it takes only int32 and int64")
    require(0 < child_nums <= tree_info.shape[1] - 3, "child_nums does not fit TreeInfo")
    children, is_leaf = np.zeros((2, *x.data.shape, child_nums), dtype)
    for index, node in np.ndenumerate(x.data):
        require(0 <= node < len(tree_info), "an id is negative or beyond the table")
        own = tree_info[node, 3 : 3 + child_nums]
        if node and own[0]:
            require(own.min() >= 0, "an id is negative or beyond the table")
            children[index], is_leaf[index] = own, tree_info[own, 0] != 0
    return Ragged(children, x.lod), Ragged(is_leaf, x.lod)
