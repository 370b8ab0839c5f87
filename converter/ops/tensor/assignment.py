"""Assignment to a slice."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.tensor.scattering import MISFIT, fitted
from paddleops.converter.ops.tensor.slicing import Span, sliced, spans_of, through_first_element
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    axis_of,
    cast,
    constant,
    move_axis,
    op,
    require_equal,
    reshape,
    slice_axis,
    unsqueeze,
)


@lowers("set_value", keeps_lod="x", on_complex=overloads.linear_in("x values"))
def set_value(
    x: Value,
    starts: Sequence[Dim],
    ends: Sequence[Dim],
    steps: Sequence[Dim],
    *,
    axes: Sequence[int],
    decrease_axes: Sequence[int] = (),
    none_axes: Sequence[int] = (),
    shape: Sequence[int] = (),
    values: Sequence[float],
    through_first: bool = False,
    skip_empty: bool = False,
) -> Value:
    return set_value_with_tensor(
        x,
        constant(np.reshape(values, shape or ()), x.dtype),
        starts,
        ends,
        steps,
        axes=axes,
        decrease_axes=decrease_axes,
        none_axes=none_axes,
        through_first=through_first,
        skip_empty=skip_empty,
    )


@lowers("set_value_with_tensor", keeps_lod="x", on_complex=overloads.linear_in("x values"))
def set_value_with_tensor(
    x: Value,
    values: Value,
    starts: Sequence[Dim],
    ends: Sequence[Dim],
    steps: Sequence[Dim],
    *,
    axes: Sequence[int],
    decrease_axes: Sequence[int] = (),
    none_axes: Sequence[int] = (),
    through_first: bool = False,
    skip_empty: bool = False,
) -> Value:
    spans = spans_of(x, axes, starts, ends, steps)
    if through_first:
        spans = [through_first_element(span, x.shape[span.axis]) for span in spans]
    region = sliced(x, spans).shape
    if 0 in region and skip_empty:
        return x
    dropped = {axis_of(axis, x.rank) for axis in decrease_axes}
    values = _aligned(cast(values, x.dtype), x.rank, dropped, none_axes)
    values = fitted(values, region)
    return x if 0 in region else _written(x, spans, values)


def _aligned(values: Value, rank: int, dropped: set[int], none_axes: Sequence[int]) -> Value:
    """The values with the axes of x, from those of x[...], where integers drop and None adds."""
    seen: list[int | None] = []
    for axis in range(rank):
        seen += [None] * none_axes.count(axis) + ([] if axis in dropped else [axis])
    seen += [None for axis in none_axes if axis >= rank]
    sizes = dict(zip(reversed(seen), reversed(values.shape), strict=False))
    for size, axis_in_x in zip_longest(reversed(values.shape), reversed(seen)):
        if size is not None and axis_in_x is None:
            values = require_equal(values, size, 1, MISFIT)
    return reshape(values, [sizes.get(axis, 1) for axis in range(rank)])


def _written(x: Value, spans: Sequence[Span], values: Value) -> Value:
    if not spans:
        return values
    span, axis = spans[0], spans[0].axis
    part = _written(sliced(x, [span]), spans[1:], values)
    if span.step != 1:
        places = unsqueeze(sliced(arange(x.shape[axis]), [span._replace(axis=0)]), 1)
        y = op.ScatterND(move_axis(x, axis, 0), places, move_axis(part, axis, 0))
        return move_axis(y, 0, axis)
    pieces = [part]
    if span.start != 0:
        pieces.insert(0, sliced(x, [Span(axis, 0, span.start)]))
    end = sum(piece.shape[axis] for piece in pieces)
    if end != x.shape[axis]:
        pieces.append(slice_axis(x, end, x.shape[axis], axis))
    return op.Concat(*pieces, axis=axis, shape=x.shape)
