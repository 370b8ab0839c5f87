"""Rows cut into sequences by offsets. Everything here takes time linear in the rows."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import INT32, INT64, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.graph.emit import as_dim, emit, op, with_shape
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.shapes import (
    arange,
    as_rows,
    broadcast_to,
    cast,
    full,
    maximum,
    reshape,
    slice_axis,
    unsqueeze,
)

Reduction = Literal["add", "max", "min"]
_REDUCE_OPS = {"add": "ReduceSum", "max": "ReduceMax", "min": "ReduceMin"}


@dataclass(frozen=True)
class Segments:
    """Offsets that are known to be sound. Asking twice for a property emits nothing new."""

    offsets: Value
    rows: Dim
    known_lengths: Value | None = field(default=None, compare=False)
    known_ids: Value | None = field(default=None, compare=False)

    @classmethod
    def of(cls, x: Value) -> "Segments":
        """The sequences of x's last LoD level."""
        require(
            x.lod,
            "it needs a tensor with LoD, and this one has none. "
            'If that comes from a feed, declare the feed with "lod_level": 1.',
        )
        return cls(x.lod[-1], x.shape[0])

    @classmethod
    def from_offsets(cls, offsets: Value) -> "Segments":
        return cls(offsets, as_dim(op.Gather(offsets, -1)))

    @classmethod
    def from_lengths(cls, lengths: Value, rows: Dim | None = None) -> "Segments":
        """`rows` is the lengths' sum, for a caller who has it."""
        padded = op.Concat([0], lengths, axis=0, shape=[lengths.shape[0] + 1])
        summed = cls.from_offsets(op.CumSum(padded, 0))
        return replace(summed, rows=summed.rows if rows is None else rows, known_lengths=lengths)

    @property
    def count(self) -> Dim:
        return self.offsets.shape[0] - 1

    @property
    def starts(self) -> Value:
        return op.Slice(self.offsets, [0], [-1], shape=[self.count])

    @property
    def ends(self) -> Value:
        return op.Slice(self.offsets, [1], self.offsets.shape, shape=[self.count])

    @property
    def lengths(self) -> Value:
        if self.known_lengths is None:
            return self.ends - self.starts
        return with_shape(self.known_lengths.with_lod(()), [self.count])

    @property
    def is_alone(self) -> Value:
        """Whether there is just one sequence, and that has all the rows and at least one."""
        has_all = op.Equal(op.Gather(self.offsets, -1), self.rows) & (self.rows > 0)
        return op.Equal(self.offsets.shape[0], 2) & has_all

    @property
    def longest(self) -> Value:
        return op.ReduceMax(op.Concat(self.lengths, [0], axis=0), keepdims=0)

    @property
    def longest_first(self) -> tuple[Value, ...]:
        """The lengths in falling order, and whose they are. An added empty sequence ends them."""
        size = self.offsets.shape[0]
        lengths = op.Concat(self.lengths, [0], axis=0, shape=[size])
        return emit("TopK", [lengths, [size]], shapes=[[size], [size]])

    @property
    def ids(self) -> Value:
        """The sequence that each row belongs to."""
        if self.known_ids is not None:
            return self.known_ids
        zeros, ones = full([self.rows + 1], 0, INT64), full([self.count], 1, INT64)
        ended = op.ScatterElements(zeros, self.ends, ones, reduction="add")
        return slice_axis(op.CumSum(ended, 0), 0, self.rows)

    @property
    def positions(self) -> Value:
        """Each row's place in its sequence."""
        return arange(self.rows) - self.spread(self.starts)

    def counted_from(self, firsts: Value) -> Value:
        """Each row's place in its sequence, where sequence i counts from firsts[i]."""
        return arange(self.rows) + self.spread(firsts - self.starts)

    def spread(self, per_sequence: Value) -> Value:
        """One row per sequence, repeated for each row of that sequence."""
        if per_sequence.rank == 1:
            return op.GatherElements(per_sequence, self.ids, shape=[self.rows])
        return op.Gather(per_sequence, self.ids)

    def reduce(self, x: Value, reduction: Reduction) -> Value:
        """One row per sequence. An empty sequence gives the reduction's neutral value."""
        neutral = neutral_of(x, reduction)
        if x.rank == 1:
            return _scatter(x, self.ids, self.count, neutral, reduction)
        # ScatterElements is slow on wide rows, and ScatterND loses updates on several threads.
        # So reduce pieces of about the mean length, which bounds the padding, and scatter those.
        size = self.rows // maximum(self.count, 1) + 1
        pieces, padded = self.chunk(as_rows(x), size, neutral)
        reduced = getattr(op, _REDUCE_OPS[reduction])(padded, [1], keepdims=0)
        owners = broadcast_to(unsqueeze(pieces.ids, 1), reduced.shape)
        result = _scatter(reduced, owners, self.count, neutral, reduction)
        return reshape(result, [self.count, *x.shape[1:]])

    def is_first_maximum(self, x: Value, maxima: Value) -> Value:
        """Where x first reaches its sequence's maximum, in each column."""
        places = unsqueeze(cast(self.positions, INT32), *range(1, x.rank))
        candidates = op.Where(op.Equal(x, self.spread(maxima)), places, neutral_of(places, "min"))
        return op.Equal(places, self.spread(self.reduce(with_shape(candidates, x.shape), "min")))

    def chunk(self, x: Value, size: Dim, fill: Any = 0) -> tuple["Segments", Value]:
        """The pieces that each sequence is cut into, and x as [pieces, size, ...]."""
        pieces = Segments.from_lengths((self.lengths + (size - 1)) // size)
        starts = pieces.spread(self.starts) + pieces.positions * size
        return pieces, _windows(x, starts, pieces.spread(self.ends), size, fill)

    def ahead(self, x: Value, length: Dim, fill: Any = 0) -> Value:
        """x as [rows, length, ...]: each row and those that follow it in its sequence."""
        return _windows(x, arange(self.rows), self.spread(self.ends), length, fill)

    def filter(self, x: Value, keep: Value) -> tuple["Segments", Value]:
        """The sequences that remain, and their rows, where `keep` has a bool for each row."""
        kept = Segments.from_lengths(cast(keep, INT64))
        rows = op.Compress(x, keep, axis=0, shape=[kept.rows, *x.shape[1:]])
        return Segments(op.Gather(kept.offsets, self.offsets), kept.rows), rows

    def pad(self, x: Value, length: Dim, fill: Any = 0) -> Value:
        """x as [sequences, length, ...]. This alone is as large as its padding makes it."""
        return _windows(x, self.starts, self.ends, length, fill)

    def unpad(self, padded: Value) -> Value:
        """The reverse of `pad`."""
        count, length, *rest = padded.shape
        return op.Gather(
            reshape(padded, [count * length, *rest]), self.ids * length + self.positions
        )


def _windows(x: Value, starts: Value, ends: Value, length: Dim, fill: Any) -> Value:
    """For each start, `length` rows of x: `fill` in place of those at or past its end."""
    rows = unsqueeze(starts, 1) + arange(length)
    rows = op.Where(rows < unsqueeze(ends, 1), rows, x.shape[0])
    return op.Gather(op.Concat(x, full([1, *x.shape[1:]], fill, x.dtype), axis=0), rows)


def _scatter(x: Value, ids: Value, count: Dim, neutral: Any, reduction: Reduction) -> Value:
    start = full([count, *x.shape[1:]], neutral, x.dtype)
    return op.ScatterElements(start, ids, x, reduction=reduction)


def neutral_of(x: Value, reduction: str) -> float:
    if reduction in ("add", "mul"):
        return int(reduction == "mul")
    if is_float(x.dtype):
        return -np.inf if reduction == "max" else np.inf
    return np.iinfo(x.dtype).min if reduction == "max" else np.iinfo(x.dtype).max
