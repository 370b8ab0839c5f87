"""Slices, crops, flips and rolls."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged


@computes("slice", takes_complex=True)
def slice_(
    x: Ragged,
    starts: Sequence[int],
    ends: Sequence[int],
    *,
    axes: Sequence[int],
    decrease_axis: Sequence[int] = (),
) -> Ragged:
    y = strided_slice(x.data, starts, ends, [1] * len(axes), axes=axes, decrease_axis=decrease_axis)
    return Ragged(y, x.lod if axes and axes[0] != 0 else ())


@computes("strided_slice", keeps_lod="x", takes_complex=True)
def strided_slice(
    x: Array,
    starts: Sequence[int],
    ends: Sequence[int],
    strides: Sequence[int],
    *,
    axes: Sequence[int],
    decrease_axis: Sequence[int] = (),
    through_first: bool = False,
    steps_from_end: bool = False,
    clip_starts: bool = True,
    clip_ends: bool = True,
) -> Array:
    index = [slice(None)] * x.ndim
    for axis, start, end, stride in zip(axes, starts, ends, strides, strict=True):
        size = x.shape[axis]
        lowest, is_clipped = (start, clip_starts) if stride > 0 else (end, clip_ends)
        is_inside = is_clipped or lowest >= -max(size, 1)
        require(is_inside, "in its release, a slice cannot reach before element 0")
        if axis in decrease_axis and (start, end) == (-1, 0):
            index[axis] = slice(-1, None)
        elif steps_from_end and stride < 0:
            last = None if end == -1 else end
            kept = range(size)[start:last:-1][::stride]
            index[axis] = slice(kept[-1], last, stride) if kept else slice(0)
        elif through_first and stride < 0:
            stop = None if end == -1 else max(end, -size)
            index[axis] = slice(max(start, -size), stop, stride)
        else:
            index[axis] = slice(start, end, stride)
    return np.asarray(x[tuple(index)]).squeeze(tuple(decrease_axis))


@computes("rows_in_sequences", keeps_lod="x")
def rows_in_sequences(x: Ragged) -> Array:
    return x.data[: x.offsets[-1]] if x.lod else x.data


@computes("crop", takes_complex=True)
def crop(
    x: Array, shape: Sequence[int] = (), offsets: Sequence[int] = (), y: Array | None = None
) -> Array:
    lengths = y.shape if y is not None else shape or [-1] * x.ndim
    index = []
    for size, length, start in zip(x.shape, lengths, offsets or [0] * x.ndim, strict=True):
        end = size if length == -1 else start + length
        require(0 <= start <= end <= size, "the crop must lie inside X")
        index.append(slice(start, end))
    return x[tuple(index)]


@computes("reverse")
@computes("flip", keeps_lod="x", takes_complex=True)
def flip(x: Array, axis: Sequence[int] = ()) -> Array:
    return np.flip(x, tuple({range(x.ndim)[a] for a in axis})) if x.ndim else x


@computes("roll", keeps_lod="x", takes_complex=True)
def roll(x: Array, shifts: Sequence[int], *, axis: Sequence[int] = ()) -> Array:
    return np.roll(x, shifts, tuple(axis) or None)
