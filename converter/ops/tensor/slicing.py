"""Slices, crops, flips and rolls."""

from collections.abc import Sequence
from typing import NamedTuple

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.toolkit import (
    Dim,
    Value,
    axis_of,
    cast,
    fail_if,
    is_size,
    maximum,
    op,
    product,
    reshape,
    slice_axis,
    squeeze,
)

# Paddle's end for "as far as it goes".
_FAR = 2**31 - 1


class Span(NamedTuple):
    """Python's `start:end:step`, along an axis."""

    axis: int
    start: Dim
    end: Dim
    step: Dim = 1


def spans_of(
    x: Value, axes: Sequence[int], starts: Sequence[Dim], ends: Sequence[Dim], steps: Sequence[Dim]
) -> list[Span]:
    is_complete = len(axes) == len(starts) == len(ends) == len(steps)
    require(is_complete, f"it needs a start, an end and any step for each of the axes {list(axes)}")
    require(0 not in steps, "a step must not be 0")
    axes = [axis_of(axis, x.rank) for axis in axes]
    require(len(set(axes)) == len(axes), f"the axes {axes} must differ")
    return list(map(Span, axes, starts, ends, steps))


def through_first_element(span: Span, size: Dim) -> Span:
    """The span as Paddle 2 read it: going backwards, the end -1 lies before element 0."""
    if is_size(span.step):
        return span
    end = cast(span.end, INT64)
    is_open = op.Equal(end, -1) & (cast(span.step, INT64) < 0)
    is_inside = span.start == -1 or is_size(span.start)
    start = span.start if is_inside else maximum(span.start, -size)
    return span._replace(start=start, end=op.Where(is_open, -_FAR, end))


def sliced(x: Value, spans: Sequence[Span]) -> Value:
    spans = [span for span in spans if not _is_whole(span, x.shape[span.axis])]
    if not spans:
        return x
    axes, starts, ends, steps = map(list, zip(*(_for_onnx(span, x) for span in spans), strict=True))
    sizes: list[Dim | None] = list(x.shape)
    for span in spans:
        sizes[span.axis] = _length(span, x.shape[span.axis])
    has_steps = any(step != 1 for step in steps)
    return op.Slice(x, starts, ends, axes, steps if has_steps else None, shape=sizes)


def _is_whole(span: Span, size: Dim) -> bool:
    return span.step == 1 and _length(span, size) == size


def _length(span: Span, size: Dim) -> Dim | None:
    _, start, end, step = span
    if (indices := _known_indices(span, size)) is not None:
        return len(indices)
    is_to_the_end = end == size or (isinstance(end, int) and end >= _FAR)
    return size if (start, step) == (0, 1) and is_to_the_end else None


def _known_indices(span: Span, size: Dim) -> range | None:
    match size, *span[1:]:
        case int(count), int(start), int(end), int(step):
            return range(count)[start:end:step]
    return None


def _for_onnx(span: Span, x: Value) -> Span:
    """Going backwards from before element 0, or to the far end, gives nothing. Not so in ONNX."""
    if is_size(span.step):
        return span
    start, end = cast(span.start, INT64), cast(span.end, INT64)
    is_empty = end >= _FAR
    if span.start != -1 and not is_size(span.start):
        is_empty |= start < -x.shape[span.axis]
    return span._replace(end=op.Where(is_empty & (cast(span.step, INT64) < 0), -1, end))


@lowers("slice", rearranges=True, on_complex=overloads.linear)
def slice_(
    x: Value,
    starts: Sequence[Dim],
    ends: Sequence[Dim],
    *,
    axes: Sequence[int],
    decrease_axis: Sequence[int] = (),
) -> Value:
    y = _selected(x, spans_of(x, axes, starts, ends, [1] * len(axes)), decrease_axis)
    return y.with_lod(x.lod if axes and axes[0] else ())


@lowers("strided_slice", keeps_lod="x", rearranges=True, on_complex=overloads.linear)
def strided_slice(
    x: Value,
    starts: Sequence[Dim],
    ends: Sequence[Dim],
    strides: Sequence[Dim],
    *,
    axes: Sequence[int],
    decrease_axis: Sequence[int] = (),
    through_first: bool = False,
    steps_from_end: bool = False,
    clip_starts: bool = True,
    clip_ends: bool = True,
) -> Value:
    spans = spans_of(x, axes, starts, ends, strides)
    for span in spans:
        if not clip_starts:
            x = _with_bound_inside(x, span.axis, span.start, cast(span.step, INT64) > 0)
        if not clip_ends:
            x = _with_bound_inside(x, span.axis, span.end, cast(span.step, INT64) < 0)
    if steps_from_end:
        for span in spans:
            x = _sliced_from_end(x, span)
        return squeeze(x, *decrease_axis)
    if through_first:
        spans = [_as_in_paddle_2(span, x.shape[span.axis]) for span in spans]
    return _selected(x, spans, decrease_axis)


def _with_bound_inside(x: Value, axis: int, bound: Dim, is_lowest: Value) -> Value:
    """Paddle 2.2 and 2.3.0 did not clip a bound before element 0, and read other memory."""
    if is_size(bound) or bound == -1:
        return x
    is_outside = is_lowest & (cast(bound, INT64) < -maximum(x.shape[axis], 1))
    return fail_if(x, is_outside, "in its release, a slice cannot reach before element 0")


def _sliced_from_end(x: Value, span: Span) -> Value:
    """Going backwards, it counted its steps from the end of the span, and not from the start."""
    if is_size(span.step):
        return sliced(x, [span])
    require(isinstance(span.step, int), "up to Paddle 2.1, the strides must be constants")
    x = sliced(x, [through_first_element(span._replace(step=-1), x.shape[span.axis])])
    if span.step == -1:
        return x
    return flip(sliced(x, [Span(span.axis, -1, -_FAR, span.step)]), [span.axis])


def _as_in_paddle_2(span: Span, size: Dim) -> Span:
    """Any other end before element 0 stopped at that element, and left it out."""
    if is_size(span.step):
        return span
    if span.end != -1 and not is_size(span.end):
        end = cast(span.end, INT64)
        span = span._replace(end=op.Where((end < -1) & (end < -size), 0, end))
    return through_first_element(span, size)


def _selected(x: Value, spans: Sequence[Span], decrease_axis: Sequence[int]) -> Value:
    """The span of an axis that is dropped is one element: the one at its start."""
    dropped = {axis_of(axis, x.rank) for axis in decrease_axis}
    picks = {span.axis: _only_index(span, x) for span in spans if span.axis in dropped}
    require(len(picks) == len(dropped), "decrease_axis must be among the axes")
    y = sliced(x, [span for span in spans if span.axis not in dropped])
    for axis in sorted(picks, reverse=True):
        y = op.Gather(y, picks[axis], axis=axis)
    return y


def _only_index(span: Span, x: Value) -> Dim:
    indices = _known_indices(span, x.shape[span.axis])
    # Paddle saves x[-1] as the slice from -1 to 0.
    if indices is None or (span.start, span.end) == (-1, 0):
        return span.start
    message = f"the axis {span.axis} is to be dropped, but its slice has size {len(indices)}"
    require(len(indices) == 1, message)
    return indices[0]


@lowers("rows_in_sequences", keeps_lod="x", internal=True)
def rows_in_sequences(x: Value) -> Value:
    """x without the rows that follow its last sequence."""
    if not x.lod or current().last_offsets.get(x.lod[-1]) == x.shape[0]:
        return x
    return op.Slice(x, [0], [op.Gather(x.lod[-1], -1)], [0], shape=[None, *x.shape[1:]])


@lowers("crop", on_complex=overloads.linear)
def crop(
    x: Value, shape: Sequence[Dim] = (), offsets: Sequence[Dim] = (), y: Value | None = None
) -> Value:
    shape = y.shape if y is not None else shape or [-1] * x.rank
    offsets = offsets or [0] * x.rank
    require(len(shape) == len(offsets) == x.rank, f"shape and offsets need {x.rank} entries each")
    for axis, (size, length, start) in enumerate(zip(x.shape, shape, offsets, strict=True)):
        if isinstance(length, Value) and not is_size(length):
            length = op.Where(length < 0, size - start, length)
        elif length == -1:
            length = size - start
        if (start, length) != (0, size):
            is_outside = (cast(start, INT64) < 0) | (cast(start + length, INT64) > size)
            x = fail_if(x, is_outside, f"the crop must lie inside X on the axis {axis}")
            sizes = [*x.shape[:axis], length, *x.shape[axis + 1 :]]
            x = op.Slice(x, [start], [start + length], [axis], shape=sizes)
    return x.with_lod(())


@lowers("flip", keeps_lod="x", rearranges=True, on_complex=overloads.linear)
def flip(x: Value, axis: Sequence[int] = ()) -> Value:
    axes = sorted({axis_of(a, x.rank) for a in axis}) if x.rank else []
    if not axes:
        return x
    count = len(axes)
    return op.Slice(x, [-1] * count, [-_FAR] * count, axes, [-1] * count, shape=x.shape)


@lowers("reverse")
def reverse(x: Value, axis: Sequence[int] = ()) -> Value:
    return flip(x, axis).with_lod(())


@lowers("roll", keeps_lod="x", on_complex=overloads.linear)
def roll(x: Value, shifts: Sequence[Dim], *, axis: Sequence[int] = ()) -> Value:
    require(len(shifts) == max(len(axis), 1), "it needs one shift for each axis")
    if not axis:
        return reshape(_rolled(reshape(x, [product(x.shape)]), shifts[0], 0), x.shape)
    for shift, position in zip(shifts, axis, strict=True):
        x = _rolled(x, shift, axis_of(position, x.rank))
    return x


def _rolled(x: Value, shift: Dim, axis: int) -> Value:
    size = x.shape[axis]
    cut = -shift % maximum(size, 1)
    if cut == 0:
        return x
    parts = slice_axis(x, cut, size, axis), slice_axis(x, 0, cut, axis)
    return op.Concat(*parts, axis=axis, shape=x.shape)
