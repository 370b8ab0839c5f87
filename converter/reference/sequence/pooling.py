"""Pooling and softmax over each sequence, and their gradients."""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.sequence._operands import last_level, pack

PoolType = Literal["AVERAGE", "SUM", "SQRT", "MAX", "FIRST", "LAST"]
_POOLS: dict[str, Callable[[Array], Array]] = {
    "AVERAGE": lambda rows: rows.mean(axis=0, dtype=np.float64),
    "SUM": lambda rows: rows.sum(axis=0, dtype=np.float64),
    "SQRT": lambda rows: rows.sum(axis=0, dtype=np.float64) / np.sqrt(len(rows)),
    "MAX": lambda rows: rows.max(axis=0),
    "FIRST": lambda rows: rows[0],
    "LAST": lambda rows: rows[-1],
}


@computes("sequence_pool")
def sequence_pool(x: Ragged, *, pooltype: PoolType = "AVERAGE", pad_value: float = 0) -> Ragged:
    require(is_float(x.data.dtype), "X must have a float dtype")
    pooled = np.full((len(x.lengths), *x.data.shape[1:]), pad_value, x.data.dtype)
    for index, rows in enumerate(last_level(x)):
        if len(rows):
            pooled[index] = _POOLS[pooltype](rows)
    return Ragged(pooled, x.lod[:-1])


@computes("sequence_avg_pool")
def sequence_avg_pool(x: Ragged) -> Ragged:
    require(len(x.lod) <= 1, "X must have exactly one LoD level")
    return sequence_pool(x, pooltype="AVERAGE")


@computes("sequence_pool_grad", keeps_lod="x")
def sequence_pool_grad(x: Ragged, out_grad: Array, *, pooltype: PoolType = "AVERAGE") -> Array:
    require(out_grad.shape == (len(x.lengths), *x.data.shape[1:]), "Out@GRAD does not fit X")
    pairs = zip(last_level(x), out_grad, strict=True)
    return pack([_pool_grad(*pair, pooltype) for pair in pairs if len(pair[0])], x.data).data


def _pool_grad(rows: Array, grad: Array, pooltype: PoolType) -> Array:
    count = len(rows)
    if divisor := {"SUM": 1, "AVERAGE": count, "SQRT": count**0.5}.get(pooltype):
        return np.broadcast_to(grad / divisor, rows.shape)
    pooled = {"FIRST": 0, "LAST": count - 1, "MAX": rows.argmax(axis=0)}[pooltype]
    return np.where(np.indices(rows.shape)[0] == pooled, grad, 0)


@computes("sequence_avg_pool_grad", keeps_lod="x")
def sequence_avg_pool_grad(x: Ragged, out_grad: Array) -> Array:
    require(len(x.lod) <= 1, "X must have exactly one LoD level")
    return sequence_pool_grad(x, out_grad, pooltype="AVERAGE")


@computes("sequence_softmax", keeps_lod="x")
def sequence_softmax(x: Ragged) -> Array:
    _require_one_per_row(x)
    out = np.empty_like(x.data)
    for start, end in pairwise(x.offsets):
        logits = x.data[start:end].astype(np.float64)
        powers = np.exp(logits - logits.max(initial=-np.inf))
        out[start:end] = powers / powers.sum()
    return out


@computes("sequence_softmax_grad", keeps_lod="x")
def sequence_softmax_grad(x: Ragged, out: Array, out_grad: Array) -> Array:
    _require_one_per_row(x)
    y, dy = out.reshape(x.data.shape), out_grad.reshape(x.data.shape)
    x_grad = np.empty_like(x.data)
    for start, end in pairwise(x.offsets):
        rows = slice(start, end)
        x_grad[rows] = y[rows] * (dy[rows] - np.sum(dy[rows] * y[rows], dtype=np.float64))
    return x_grad


def _require_one_per_row(x: Ragged) -> None:
    require(is_float(x.data.dtype), "X must have a float dtype")
    require(x.data.size == len(x.data), "the rows of X must have width 1")
    require(x.offsets[-1] == len(x.data), "the LoD must end at the number of rows")
