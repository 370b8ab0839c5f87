"""The offsets of many tensors, checked and joined by nodes that they all share."""

from collections.abc import Sequence

from paddleops.converter.base.dtypes import FLOAT32, INT64
from paddleops.converter.graph.emit import constant, op
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.checks import emit_check, offsets_message
from paddleops.converter.toolkit.control.flow import branch
from paddleops.converter.toolkit.ragged.segments import Segments
from paddleops.converter.toolkit.shapes import cast, reduce_nonempty, split_axis


def join_offsets(
    offsets: Sequence[tuple[str, Value]], totals: Value, rows: Dim
) -> tuple[Segments, Value]:
    """The sequences of the tensors' concatenation, and how many of them each tensor has.

    The offsets come with their names, not yet checked. Each tensor has its total of the `rows`.
    """
    names, vectors = zip(*offsets, strict=True)
    sizes, joined = op.Concat(*map(op.Shape, vectors), axis=0), op.Concat(*vectors, axis=0)
    zero = _zero_unless(_are_bad(joined, sizes, totals), names)
    tensors = Segments.from_lengths(sizes + zero)
    shifted = joined + tensors.spread(op.CumSum(totals, 0, exclusive=1))
    ends = op.Compress(shifted, tensors.positions > 0, axis=0, shape=[None])
    return Segments(op.Concat([0], ends, axis=0), rows), tensors.lengths - 1


def _are_bad(joined: Value, sizes: Value, totals: Value) -> Value:
    """For each tensor, whether its offsets fail what `check_offsets` demands."""
    tensors = Segments.from_lengths(sizes)
    firsts, lasts = tensors.starts, tensors.ends - 1
    # With a spare element, even a tensor with no offsets has a first and a last to look up.
    each, previous = op.Concat(joined, [0], axis=0), op.Concat([0], joined, axis=0)
    falls = op.CumSum(cast(each < previous, INT64), 0)
    has_ends = op.Equal(op.Gather(each, firsts), 0) & op.Equal(op.Gather(each, lasts), totals)
    never_falls = op.Equal(op.Gather(falls, firsts), op.Gather(falls, lasts))
    return ~((sizes > 0) & has_ends & never_falls)


def _zero_unless(are_bad: Value, names: Sequence[str]) -> Value:
    """A message takes a node of its own for each name, but those run only if one will fail."""

    def fail() -> list[Value]:
        lengths = split_axis(cast(are_bad, INT64) + 1, [1] * len(names), 0)
        checks = [
            emit_check("Reshape", [constant([0]), length], offsets_message(name), shape=[1])
            for name, length in zip(names, lengths, strict=True)
        ]
        return [op.Gather(op.Concat(*checks, axis=0), [0])]

    return branch(
        reduce_nonempty("ReduceMax", cast(are_bad, FLOAT32), 0), fail, lambda: [constant([0])]
    )[0]
