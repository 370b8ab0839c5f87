"""Encodings of class labels."""

import math

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, Array, DType
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


@computes("one_hot", keeps_lod="x")
def one_hot(
    x: Array, num_classes: int, *, dtype: DType = FLOAT32, allow_out_of_range: bool = False
) -> Array:
    require(num_classes >= 1, "the depth must be at least 1")
    labels = x.ravel()
    (rows,) = np.nonzero((labels >= 0) & (labels < num_classes))
    require(allow_out_of_range or len(rows) == x.size, "a label must be from 0 to the depth - 1")
    y = np.zeros((x.size, num_classes), dtype)
    y[rows, labels[rows]] = 1
    return y.reshape(*x.shape, num_classes)


@computes("one_hot_column", keeps_lod="x")
def one_hot_column(
    x: Array, num_classes: int, *, dtype: DType = FLOAT32, allow_out_of_range: bool = False
) -> Array:
    return one_hot(x.squeeze(-1), num_classes, dtype=dtype, allow_out_of_range=allow_out_of_range)


@computes("shard_index", keeps_lod="x")
def shard_index(
    x: Array, *, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1
) -> Array:
    require(((x >= 0) & (x < index_num)).all(), "an index must be from 0 to index_num - 1")
    size = math.ceil(index_num / nshards)
    local = x - shard_id * size
    return np.where((local >= 0) & (local < size), local, ignore_value).astype(x.dtype)
