"""Pooling and softmax over each sequence, and their gradients."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.custom_ops.offsets import first_maxima, lengths_of, reduce_sequences
from paddleops.custom_ops.registration import implements


def _pad_empty(pooled: Array, offsets: Array, pad_value: Array) -> Array:
    pooled[np.diff(offsets) == 0] = pad_value
    return pooled


def _length_column(x: Array, offsets: Array) -> Array:
    return np.diff(offsets).astype(x.dtype)[:, None]


def _pick_rows(x: Array, rows: Array, offsets: Array, pad_value: Array) -> Array:
    is_filled = lengths_of(offsets, len(x)) > 0
    result = np.full((len(rows), x.shape[1]), pad_value)
    result[is_filled] = x[rows[is_filled]]
    return result


def _scatter_rows(out_grad: Array, rows: Array, offsets: Array) -> Array:
    is_filled = lengths_of(offsets) > 0
    x_grad = np.zeros((offsets[-1], out_grad.shape[1]), out_grad.dtype)
    x_grad[rows[is_filled]] = out_grad[is_filled]
    return x_grad


@implements("SequencePoolSum")
def pool_sum(x: Array, offsets: Array, pad_value: Array) -> Array:
    return _pad_empty(reduce_sequences(np.add, x, offsets), offsets, pad_value)


@implements("SequencePoolAverage")
def pool_average(x: Array, offsets: Array, pad_value: Array) -> Array:
    means = reduce_sequences(np.add, x, offsets) / _length_column(x, offsets)
    return _pad_empty(means, offsets, pad_value)


@implements("SequencePoolSqrt")
def pool_sqrt(x: Array, offsets: Array, pad_value: Array) -> Array:
    scaled = reduce_sequences(np.add, x, offsets) / np.sqrt(_length_column(x, offsets))
    return _pad_empty(scaled, offsets, pad_value)


@implements("SequencePoolMax")
def pool_max(x: Array, offsets: Array, pad_value: Array) -> Array:
    return _pad_empty(reduce_sequences(np.maximum, x, offsets), offsets, pad_value)


@implements("SequencePoolFirst")
def pool_first(x: Array, offsets: Array, pad_value: Array) -> Array:
    return _pick_rows(x, offsets[:-1], offsets, pad_value)


@implements("SequencePoolLast")
def pool_last(x: Array, offsets: Array, pad_value: Array) -> Array:
    return _pick_rows(x, offsets[1:] - 1, offsets, pad_value)


@implements("SequencePoolSumGrad")
def pool_sum_grad(out_grad: Array, offsets: Array) -> Array:
    return np.repeat(out_grad, lengths_of(offsets), axis=0)


@implements("SequenceAvgPoolGrad")
def pool_average_grad(out_grad: Array, offsets: Array) -> Array:
    return pool_sum_grad(out_grad / _length_column(out_grad, offsets), offsets)


@implements("SequencePoolSqrtGrad")
def pool_sqrt_grad(out_grad: Array, offsets: Array) -> Array:
    return pool_sum_grad(out_grad / np.sqrt(_length_column(out_grad, offsets)), offsets)


@implements("SequencePoolMaxGrad")
def pool_max_grad(x: Array, out_grad: Array, offsets: Array) -> Array:
    is_filled = np.diff(offsets) > 0
    x_grad = np.zeros_like(x)
    np.put_along_axis(x_grad, first_maxima(x, offsets), out_grad[is_filled], axis=0)
    return x_grad


@implements("SequencePoolFirstGrad")
def pool_first_grad(out_grad: Array, offsets: Array) -> Array:
    return _scatter_rows(out_grad, offsets[:-1], offsets)


@implements("SequencePoolLastGrad")
def pool_last_grad(out_grad: Array, offsets: Array) -> Array:
    return _scatter_rows(out_grad, offsets[1:] - 1, offsets)


@implements("SequenceSoftmax")
def softmax(x: Array, offsets: Array) -> Array:
    lengths = np.diff(offsets)
    powers = np.exp(x - np.repeat(reduce_sequences(np.maximum, x, offsets), lengths))
    return powers / np.repeat(reduce_sequences(np.add, powers, offsets), lengths)


@implements("SequenceSoftmaxGrad")
def softmax_grad(out: Array, out_grad: Array, offsets: Array) -> Array:
    sums = reduce_sequences(np.add, out * out_grad, offsets)
    return out * (out_grad - np.repeat(sums, np.diff(offsets)))
