"""Between packed sequences and padded batches."""

from functools import partial

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT32, INT64, DType, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.sequence._operands import only_level, padded_lengths
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    as_rows,
    broadcast_to,
    cast,
    custom_op,
    fail_if,
    op,
    product,
    reshape,
    unsqueeze,
)
from paddleops.custom_ops.signatures import NUMBERS


@lowers("sequence_mask")
def sequence_mask(x: Value, max_len: Dim = -1, *, out_dtype: DType = INT64) -> Value:
    require(x.dtype != BOOL, "the lengths must be numbers, not bool")
    flat = reshape(x, [product(x.shape)])
    longest = op.ReduceMax(op.Concat(cast(flat, INT64), [0], axis=0), keepdims=0)
    width: Dim
    if isinstance(max_len, int):
        width = longest if max_len < 0 else max_len
    else:
        width = op.Where(max_len < 0, longest, max_len)
    lengths = cast(op.Ceil(flat) if is_float(x.dtype) else flat, INT64)
    wider = FLOAT32 if is_float(out_dtype) else INT32
    dtype = out_dtype if out_dtype.name in NUMBERS else wider
    body = partial(_mask, dtype)
    (mask,) = custom_op("SequenceMask", body, dtype, [lengths, width], [flat.shape[0], width])
    return reshape(cast(mask, out_dtype), [*x.shape, width])


def _mask(dtype: DType, lengths: Value, width: Value) -> Value:
    return cast(arange(width) < unsqueeze(lengths, 1), dtype)


@lowers("sequence_pad", rearranges=True)
def sequence_pad(x: Value, pad_value: Value, *, padded_length: int = -1) -> tuple[Value, Value]:
    require(padded_length >= -1, f"padded_length must be -1 or a length, not {padded_length}")
    segments, rows = only_level(x), as_rows(x)
    offsets, width = segments.offsets, rows.shape[1]
    length: Dim = segments.longest
    if padded_length != -1:
        message = f"a sequence is longer than padded_length, {padded_length}"
        offsets, length = fail_if(offsets, length > padded_length, message), padded_length
    inputs = [rows, offsets, _pad_row(pad_value, width), length]
    (padded,) = custom_op("SequencePad", _pad, x.dtype, inputs, [segments.count, length, width])
    return reshape(padded, [segments.count, length, *x.shape[1:]]), segments.lengths


def _pad_row(pad_value: Value, width: Dim) -> Value:
    size = product(pad_value.shape)
    if size != 1:
        misfits = ~(op.Equal(cast(size, INT64), 1) | op.Equal(cast(size, INT64), width))
        pad_value = fail_if(pad_value, misfits, "PadValue must be one number, or one row of X")
    return broadcast_to(reshape(pad_value, [size]), [width])


def _pad(x: Value, offsets: Value, pad_row: Value, length: Value) -> Value:
    return Segments(offsets, x.shape[0]).pad(x, length, pad_row)


@lowers("sequence_unpad", rearranges=True)
def sequence_unpad(x: Value, length: Value) -> Value:
    lengths = padded_lengths(x, length, "Length")
    count, steps, *rest = x.shape
    width = product(rest)
    inputs = [reshape(x, [count, steps, width]), lengths]
    rows, offsets = custom_op("SequenceUnpad", _unpad, x.dtype, inputs, [None, width], [count + 1])
    return reshape(rows, [rows.shape[0], *(rest or [1])]).with_lod([offsets])


def _unpad(x: Value, lengths: Value) -> tuple[Value, Value]:
    segments = Segments.from_lengths(lengths)
    return segments.unpad(x), segments.offsets
