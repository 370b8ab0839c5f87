"""Assignment to a slice."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_fills


@computes("set_value", keeps_lod="x", takes_complex=True)
def set_value(
    x: Array,
    starts: Sequence[int],
    ends: Sequence[int],
    steps: Sequence[int],
    *,
    axes: Sequence[int],
    decrease_axes: Sequence[int] = (),
    none_axes: Sequence[int] = (),
    shape: Sequence[int] = (),
    values: Sequence[float],
    through_first: bool = False,
    skip_empty: bool = False,
) -> Array:
    index = _index(x, axes, starts, ends, steps, through_first)
    array = np.array(values).reshape(shape)
    return _assigned(x, index, array, decrease_axes, none_axes, skip_empty)


@computes("set_value_with_tensor", keeps_lod="x", takes_complex=True)
def set_value_with_tensor(
    x: Array,
    values: Array,
    starts: Sequence[int],
    ends: Sequence[int],
    steps: Sequence[int],
    *,
    axes: Sequence[int],
    decrease_axes: Sequence[int] = (),
    none_axes: Sequence[int] = (),
    through_first: bool = False,
    skip_empty: bool = False,
) -> Array:
    index = _index(x, axes, starts, ends, steps, through_first)
    return _assigned(x, index, values, decrease_axes, none_axes, skip_empty)


def _index(
    x: Array,
    axes: Sequence[int],
    starts: Sequence[int],
    ends: Sequence[int],
    steps: Sequence[int],
    through_first: bool,
) -> list[slice]:
    index = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        if through_first and step < 0:
            index[axis] = slice(max(start, -x.shape[axis]), None if end == -1 else end, step)
        else:
            index[axis] = slice(start, end, step)
    return index


def _assigned(
    x: Array,
    index: Sequence[slice],
    values: Array,
    decrease_axes: Sequence[int],
    none_axes: Sequence[int],
    skip_empty: bool,
) -> Array:
    y = x.copy()
    view = y[tuple(index)] if index else y
    if skip_empty and not view.size:
        return y
    dropped = [axis % x.ndim for axis in decrease_axes]
    region = [size for axis, size in enumerate(view.shape) if axis not in dropped]
    for axis in reversed(none_axes):
        region.insert(min(axis, x.ndim) - sum(other < axis for other in dropped), 1)
    require_fills(values.shape, region)
    if view.size:
        seen = np.empty(region, x.dtype)
        seen[...] = values
        view[...] = seen.reshape(view.shape)
    return y
