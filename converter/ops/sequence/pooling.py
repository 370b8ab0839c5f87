"""Pooling and softmax over each sequence, and their gradients."""

from functools import partial
from typing import Literal

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.sequence._fast_pooling import gather_rows, reduce_with
from paddleops.converter.ops.sequence._fast_softmax import softmax, spread_sums
from paddleops.converter.ops.sequence._operands import as_vector, last_level, only_level
from paddleops.converter.toolkit import (
    Segments,
    Value,
    arange,
    as_rows,
    cast,
    custom_op,
    op,
    require_equal,
    reshape,
    unsqueeze,
)

PoolType = Literal["AVERAGE", "SUM", "SQRT", "MAX", "FIRST", "LAST"]


@lowers("sequence_pool")
def sequence_pool(x: Value, *, pooltype: PoolType = "AVERAGE", pad_value: float = 0) -> Value:
    segments = last_level(x)
    pooled = pool_rows(as_rows(x), segments, pooltype, pad_value)
    return reshape(pooled, [segments.count, *x.shape[1:]]).with_lod(x.lod[:-1])


def pool_rows(x: Value, segments: Segments, pooltype: PoolType, pad_value: float) -> Value:
    """One row for each sequence of a matrix."""
    name, body = f"SequencePool{pooltype.title()}", partial(_pool, pooltype)
    inputs = [x, segments.offsets, pad_value]
    return custom_op(name, body, x.dtype, inputs, [segments.count, x.shape[1]])[0]


def _pool(pooltype: PoolType, x: Value, offsets: Value, pad_value: Value) -> Value:
    segments = Segments(offsets, x.shape[0])
    if pooltype in ("FIRST", "LAST"):
        rows = segments.starts if pooltype == "FIRST" else segments.ends - 1
        return op.Where(unsqueeze(segments.lengths, 1) > 0, gather_rows(x, rows), pad_value)
    pooled = reduce_with(segments, x, "max" if pooltype == "MAX" else "add", pad_value)
    if pooltype in ("SUM", "MAX"):
        return pooled
    lengths = unsqueeze(segments.lengths, 1)
    divisors = cast(op.Where(lengths > 0, lengths, 1), x.dtype)
    return pooled / (divisors if pooltype == "AVERAGE" else op.Sqrt(divisors))


@lowers("sequence_avg_pool")
def sequence_avg_pool(x: Value) -> Value:
    only_level(x)
    return sequence_pool(x, pooltype="AVERAGE")


@lowers("sequence_pool_grad", keeps_lod="x")
def sequence_pool_grad(x: Value, out_grad: Value, *, pooltype: PoolType = "AVERAGE") -> Value:
    segments, rows = last_level(x), as_rows(x)
    require(out_grad.rank == x.rank, f"Out@GRAD has rank {out_grad.rank}, and X rank {x.rank}")
    message = "Out@GRAD must have one row for each sequence of X, and X's trailing dims"
    for size, wanted in zip(out_grad.shape, [segments.count, *x.shape[1:]], strict=True):
        out_grad = require_equal(out_grad, size, wanted, message)
    inputs = [as_rows(out_grad), segments.offsets]
    name = "SequenceAvgPoolGrad" if pooltype == "AVERAGE" else f"SequencePool{pooltype.title()}Grad"
    if pooltype == "MAX":
        (x_grad,) = custom_op(name, _max_pool_grad, x.dtype, [rows, *inputs], rows.shape)
    else:
        (x_grad,) = custom_op(name, partial(_pool_grad, pooltype), x.dtype, inputs, rows.shape)
    return reshape(x_grad, x.shape)


def _pool_grad(pooltype: PoolType, out_grad: Value, offsets: Value) -> Value:
    segments = Segments.from_offsets(offsets)
    lengths = cast(unsqueeze(segments.lengths, 1), out_grad.dtype)
    match pooltype:
        case "SUM":
            return segments.spread(out_grad)
        case "AVERAGE":
            return segments.spread(out_grad / lengths)
        case "SQRT":
            return segments.spread(out_grad / op.Sqrt(lengths))
    pooled_rows = segments.starts if pooltype == "FIRST" else segments.ends - 1
    is_pooled = op.Equal(arange(segments.rows), segments.spread(pooled_rows))
    return op.Where(unsqueeze(is_pooled, 1), segments.spread(out_grad), 0)


def _max_pool_grad(x: Value, out_grad: Value, offsets: Value) -> Value:
    segments = Segments(offsets, x.shape[0])
    is_pooled = segments.is_first_maximum(x, segments.reduce(x, "max"))
    return op.Where(is_pooled, segments.spread(out_grad), 0)


@lowers("sequence_avg_pool_grad", keeps_lod="x")
def sequence_avg_pool_grad(x: Value, out_grad: Value) -> Value:
    only_level(x)
    return sequence_pool_grad(x, out_grad, pooltype="AVERAGE")


@lowers("sequence_softmax", keeps_lod="x")
def sequence_softmax(x: Value) -> Value:
    segments = last_level(x)
    inputs = [as_vector(x), segments.offsets]
    (out,) = custom_op("SequenceSoftmax", _softmax, x.dtype, inputs, [segments.rows])
    return reshape(out, x.shape)


def _softmax(x: Value, offsets: Value) -> Value:
    return softmax(Segments(offsets, x.shape[0]), x)


@lowers("sequence_softmax_grad", keeps_lod="x")
def sequence_softmax_grad(x: Value, out: Value, out_grad: Value) -> Value:
    segments = last_level(x)
    as_vector(x)
    vectors = [_one_per_row(out, segments, "Out"), _one_per_row(out_grad, segments, "Out@GRAD")]
    inputs = [*vectors, segments.offsets]
    (x_grad,) = custom_op("SequenceSoftmaxGrad", _softmax_grad, x.dtype, inputs, [segments.rows])
    return reshape(x_grad, x.shape)


def _softmax_grad(out: Value, out_grad: Value, offsets: Value) -> Value:
    segments = Segments(offsets, out.shape[0])
    return out * (out_grad - spread_sums(segments, out * out_grad))


def _one_per_row(x: Value, segments: Segments, slot: str) -> Value:
    x = as_vector(x, slot)
    return require_equal(x, x.shape[0], segments.rows, f"{slot} must have as many rows as X")
