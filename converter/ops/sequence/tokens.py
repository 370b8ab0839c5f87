"""Ops on sequences of ids."""

from collections.abc import Sequence

from paddleops.converter.base.dtypes import INT32, INT64, is_integer
from paddleops.converter.base.errors import Error, require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.sequence._operands import (
    as_vector,
    last_level,
    only_level,
    padded_lengths,
)
from paddleops.converter.toolkit import (
    Segments,
    Value,
    arange,
    as_rows,
    cast,
    custom_op,
    fail_if,
    maximum,
    op,
    product,
    require_equal,
    reshape,
    slice_axis,
    unsqueeze,
)


@lowers("sequence_enumerate", keeps_lod="x", rearranges=True)
def sequence_enumerate(x: Value, *, win_size: int, pad_value: int = 0) -> Value:
    require(win_size >= 1, f"win_size must be at least 1, not {win_size}")
    inputs = [as_vector(x), only_level(x).offsets, win_size, pad_value]
    (out,) = custom_op("SequenceEnumerate", _enumerate, x.dtype, inputs, [x.shape[0], win_size])
    return out


def _enumerate(x: Value, offsets: Value, window: Value, pad_value: Value) -> Value:
    return Segments(offsets, x.shape[0]).ahead(x, window, pad_value)


@lowers("sequence_erase", rearranges=True)
def sequence_erase(x: Value, *, tokens: Sequence[int]) -> Value:
    offsets = last_level(x).offsets
    inputs = [as_vector(x), offsets, tokens]
    kept, offsets = custom_op("SequenceErase", _erase, x.dtype, inputs, [None], offsets.shape)
    return unsqueeze(kept, 1).with_lod([*x.lod[:-1], offsets])


def _erase(x: Value, offsets: Value, tokens: Value) -> tuple[Value, Value]:
    matches = op.ReduceSum(cast(op.Equal(unsqueeze(x, 1), tokens), INT32), [1], keepdims=0)
    segments, kept = Segments(offsets, x.shape[0]).filter(x, op.Equal(matches, 0))
    return kept, segments.offsets


@lowers("sequence_scatter")
def sequence_scatter(x: Value, ids: Value, updates: Value) -> Value:
    require(x.rank >= 1, "X must have a row for each sequence of Ids")
    require(is_integer(ids.dtype), f"Ids must hold integers, not {ids.dtype}")
    segments, rows = only_level(ids, "Ids"), as_rows(x)
    columns, updates = cast(as_vector(ids, "Ids"), INT64), as_vector(updates, "Updates")
    message = "an id is outside a row of X"
    columns = fail_if(columns, (columns < 0) | (columns >= rows.shape[1]), message)
    message = "Ids and Updates must have as many rows"
    updates = require_equal(updates, updates.shape[0], segments.rows, message)
    message = "X must have a row for each sequence of Ids"
    offsets = fail_if(segments.offsets, segments.count > rows.shape[0], message)
    inputs = [rows, columns, updates, offsets]
    (out,) = custom_op("SequenceScatter", _scatter, x.dtype, inputs, rows.shape)
    return reshape(out, x.shape)


def _scatter(x: Value, columns: Value, updates: Value, offsets: Value) -> Value:
    places = Segments(offsets, updates.shape[0]).ids * x.shape[1] + columns
    flat = op.ScatterElements(reshape(x, [product(x.shape)]), places, updates, reduction="add")
    return reshape(flat, x.shape)


@lowers("ctc_align")
def ctc_align(
    input: Value,
    input_length: Value | None,
    *,
    blank: int = 0,
    merge_repeated: bool = True,
    padding_value: int = 0,
) -> tuple[Value, Value | None]:
    require(is_integer(input.dtype), f"Input must hold integers, not {input.dtype}")
    if input.lod:
        labels = as_vector(input, "Input")
        out, kept = _collapsed(labels, _outermost(input), blank, merge_repeated)
        # Paddle has no empty tensor to give, and gives a -1 that is in no sequence.
        kept = slice_axis(op.Concat(kept, [-1], axis=0), 0, maximum(out.rows, 1))
        return unsqueeze(kept, 1).with_lod([out.offsets]), None
    if input_length is None:
        raise Error("it needs an Input with LoD, or the input 'InputLength'")
    segments = Segments.from_lengths(padded_lengths(input, input_length, "InputLength"))
    out, kept = _collapsed(as_vector(segments.unpad(input)), segments, blank, merge_repeated)
    padded = reshape(out.pad(kept, input.shape[1], padding_value), input.shape)
    return padded, cast(unsqueeze(out.lengths, 1), input.dtype)


def _outermost(x: Value) -> Segments:
    """The rows of each sequence of the first level."""
    offsets = last_level(x, "Input").offsets
    for level in reversed(x.lod[:-1]):
        offsets = op.Gather(offsets, level)
    return Segments(offsets, x.shape[0])


def _collapsed(
    labels: Value, segments: Segments, blank: int, merge_repeated: bool
) -> tuple[Segments, Value]:
    is_dropped = op.Equal(labels, blank)
    if merge_repeated:
        previous = op.Gather(labels, arange(segments.rows) - 1)
        is_dropped |= op.Equal(labels, op.Where(segments.positions > 0, previous, -1))
    return segments.filter(labels, ~is_dropped)
