"""Faster forms of the softmax of each sequence, for targets with cheap control flow."""

from dataclasses import replace

from paddleops.converter.base.dtypes import FLOAT32, INT32
from paddleops.converter.graph.builder import current
from paddleops.converter.toolkit import (
    Segments,
    Value,
    branch,
    cast,
    constant,
    full,
    op,
    reshape,
    slice_axis,
    transpose,
    with_shape,
)
from paddleops.converter.toolkit.shapes import reduce_nonempty

# Between these bounds, powers and their sums are far from underflow and from overflow.
_LEAST_EXPONENT = -30
_LARGEST_SUM = 1e30
_COLUMN_HEIGHT = 64


def softmax(segments: Segments, x: Value) -> Value:
    """Taking off each sequence's maximum is much work, which moderate numbers are spared."""
    segments = _with_fast_ids(segments)
    # Outside the branch: ONNX Runtime warns if one reads both the sums' zeros and their shape.
    full([segments.count], float("-inf"), x.dtype)

    def shifted() -> list[Value]:
        powers = op.Exp(x - segments.spread(segments.reduce(x, "max")))
        return [powers / spread_sums(segments, powers)]

    if not current().target.cheap_control_flow:
        return shifted()[0]
    powers = op.Exp(x)
    sums = segments.reduce(powers, "add")

    def test() -> list[Value]:
        # A NaN can hide the least number from ReduceMin, but it spoils the sum.
        least, total = reduce_nonempty("ReduceMin", x, 0), reduce_nonempty("ReduceSum", sums, 0)
        return [(least >= _LEAST_EXPONENT) & (total < _LARGEST_SUM)]

    # Reducing a vector that may be empty would take a copy of it.
    (is_moderate,) = branch(segments.rows > 0, test, lambda: [constant(True)])
    (result,) = branch(is_moderate, lambda: [powers / segments.spread(sums)], shifted)
    return with_shape(result, x.shape)


def spread_sums(segments: Segments, x: Value) -> Value:
    """For each number of a vector, the sum of its sequence."""
    segments = _with_fast_ids(segments)
    return segments.spread(segments.reduce(x, "add"))


def _with_fast_ids(segments: Segments) -> Segments:
    """CumSum is slow on a long vector, so the rows are counted in columns, in half the time."""
    if not current().target.cheap_control_flow:
        return segments
    columns = segments.rows // _COLUMN_HEIGHT + 1
    # In floats, since some releases of the CUDA provider misread a scatter of int32.
    zeros, ones = full([columns * _COLUMN_HEIGHT], 0, FLOAT32), full([segments.count], 1, FLOAT32)
    column = segments.ends // _COLUMN_HEIGHT
    places = (segments.ends - column * _COLUMN_HEIGHT) * columns + column
    ended = cast(op.ScatterElements(zeros, places, ones, reduction="add"), INT32)
    in_column = op.CumSum(reshape(ended, [_COLUMN_HEIGHT, columns]), 0)
    before_column = op.CumSum(op.Gather(in_column, -1), 0, exclusive=1)
    ids = reshape(transpose(in_column + before_column, [1, 0]), [columns * _COLUMN_HEIGHT])
    return replace(segments, known_ids=slice_axis(ids, 0, segments.rows))
