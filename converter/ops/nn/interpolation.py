"""Resizing: one Resize where that gives Paddle's result, else a weighted Gather for each axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT64, DType, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import TABLE_ELEMENTS
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import as_dim
from paddleops.converter.ops import lowers
from paddleops.converter.ops._windows import Layout, channels_first, in_layout
from paddleops.converter.toolkit import (
    Dim,
    Scalar,
    Value,
    arange,
    broadcast_to,
    cast,
    constant,
    numbers_of,
    op,
    reshape,
    unsqueeze,
)
from paddleops.converter.toolkit.elementary import round_ties_away

Method = Literal["nearest", "linear", "bilinear", "trilinear", "bicubic"]
# Where output i lies in the input: i * step for the first two, (i + 0.5) * step - 0.5 for the last.
Alignment = Literal["align_corners", "asymmetric", "half_pixel"]

_RANKS: dict[Method, tuple[int, ...]] = {
    "nearest": (4, 5),
    "linear": (3,),
    "bilinear": (4,),
    "trilinear": (5,),
    "bicubic": (4,),
}
_LONGEST_AXIS = 1 << 16


@dataclass(frozen=True)
class _Axis:
    size: Dim
    count: Dim  # the size afterwards
    scale: Scalar | None  # where it gives the count
    step_scale: Scalar | None  # where its reciprocal is the step, in place of size / count

    @property
    def has_whole_scale(self) -> bool:
        return isinstance(self.scale, int | float) and self.scale % 1 == 0

    @property
    def has_several(self) -> bool:
        """Whether the count is known to be above 1."""
        if isinstance(self.count, int):
            return self.count > 1
        return isinstance(self.scale, int | float) and self.scale >= 2


def interpolate(
    method: Method,
    antialias: bool,
    x: Value,
    out_size: Value | None,
    size_tensor: Sequence[Value] = (),
    scale_tensor: Value | None = None,
    *,
    data_format: Layout = "NCHW",
    out_d: int = 0,
    out_h: int = 0,
    out_w: int = 0,
    scale: Sequence[float] = (),
    interp_method: Method | None = None,
    align_corners: bool = True,
    align_mode: Literal[0, 1] = 1,
    scale_sets_step: bool = True,
    float32_scale: bool = False,
) -> Value:
    method = interp_method or method
    require(x.rank in _RANKS[method], f"the method {method!r} cannot resize X of rank {x.rank}")
    is_bytes = x.dtype == np.uint8 and method.endswith("linear") and not antialias
    require(
        is_float(x.dtype) or is_bytes or method == "nearest",
        f"X must have a float dtype, not {x.dtype}",
    )
    require(not antialias or method.startswith("bi"), f"{method!r} cannot be antialiased")
    x = channels_first(x, data_format)
    spatial = x.rank - 2
    scales: Sequence[Scalar] = scale
    if scale_tensor is not None:
        scales = numbers_of(broadcast_to(reshape(scale_tensor, [-1]), [spatial]))
    counts: Sequence[Dim] = () if scales else (out_d, out_h, out_w)[-spatial:]
    if size_tensor:
        scales, counts = (), [n for size in size_tensor for n in _sizes_in(size, 1)]
    elif out_size is not None:
        counts = _sizes_in(out_size, spatial)
    axes = _axes(
        x.shape[2:], counts, scales, scale_sets_step, FLOAT32 if float32_scale else FLOAT64
    )
    if all(axis.size == axis.count for axis in axes):
        return in_layout(x, data_format)

    is_centred = antialias or method == "bicubic" or (method != "nearest" and align_mode == 0)
    alignment: Alignment = "half_pixel" if is_centred else "asymmetric"
    alignment = "align_corners" if align_corners else alignment
    # A single output has a step of 0, but for the methods that Paddle 3.3 rewrote.
    lone_has_step = antialias or (method in ("linear", "trilinear") and not float32_scale)
    if is_bytes:
        steps = _steps(axes, alignment, lone_has_step)
        return in_layout(_blended_bytes(x, axes, steps, alignment, float32_scale), data_format)
    y = None if antialias else _resized(x, axes, method, alignment, lone_has_step)
    if y is None:
        steps = _steps(axes, alignment, lone_has_step)
        y = _gathered(x, axes, steps, method, alignment, antialias)
    return in_layout(y, data_format)


for _method in _RANKS:
    lowers(f"{_method}_interp")(partial(interpolate, _method, False))
lowers("interp_antialias")(partial(interpolate, "bilinear", True))


def _sizes_in(tensor: Value, length: int) -> list[Dim]:
    return numbers_of(reshape(cast(tensor, INT64), [length]))


def _axes(
    sizes: Sequence[Dim],
    counts: Sequence[Dim],
    scales: Sequence[Scalar],
    scale_sets_step: bool,
    precision: DType,
) -> list[_Axis]:
    spatial = len(sizes)
    require(len(counts) in (0, spatial), f"the output size must have {spatial} entries")
    require(len(scales) in (0, 1, spatial), f"the scale must have 1 or {spatial} entries")
    require(all(isinstance(s, Value) or s > 0 for s in scales), "a scale must be above 0")
    axes = []
    for i, size in enumerate(sizes):
        scale = scales[i % len(scales)] if scales else None
        if isinstance(scale, float):
            scale = float(precision.type(scale))
        count = counts[i] if counts or scale is None else _scaled(size, scale, precision)
        require(isinstance(count, Value) or count >= 1, "the output size is missing, or below 1")
        axes.append(
            _Axis(size, count, None if counts else scale, scale if scale_sets_step else None)
        )
    return axes


def _scaled(size: Dim, scale: Scalar, precision: DType) -> Dim:
    if not isinstance(scale, Value) and scale % 1 == 0:
        return size * int(scale)
    return as_dim(cast(cast(size, precision) * cast(scale, precision), INT64))


def _resized(
    x: Value, axes: Sequence[_Axis], method: Method, alignment: Alignment, lone_has_step: bool
) -> Value | None:
    """One Resize, unless its result could differ from Paddle's."""
    if x.dtype == FLOAT64 or not is_float(x.dtype):
        return None
    if method == "nearest" and not all(_picks_alike(axis, alignment) for axis in axes):
        return None
    mode: str = alignment
    if alignment == "half_pixel" and not lone_has_step and not all(a.has_several for a in axes):
        if method == "bicubic":
            return None
        mode = "pytorch_half_pixel"
    resize = partial(
        op.Resize,
        mode={"nearest": "nearest", "bicubic": "cubic"}.get(method, "linear"),
        coordinate_transformation_mode=mode,
        nearest_mode="round_prefer_ceil" if alignment == "align_corners" else "floor",
    )
    shape = [*x.shape[:2], *(axis.count for axis in axes)]
    by_counts = alignment == "align_corners" or all(map(_steps_by_count, axes))
    if all(axis.has_whole_scale for axis in axes) or (
        not by_counts and all(map(_scales_alike, axes))
    ):
        return resize(x, None, constant([1, 1, *(a.scale for a in axes)], FLOAT32), shape=shape)
    return resize(x, None, None, shape, shape=shape) if by_counts else None


def _steps_by_count(axis: _Axis) -> bool:
    """Whether the step is size / count."""
    if axis.step_scale is None or axis.has_whole_scale:
        return True
    is_known = isinstance(axis.size, int) and not isinstance(axis.step_scale, Value)
    return is_known and axis.size * axis.step_scale == axis.count


def _scales_alike(axis: _Axis) -> bool:
    """Whether every runtime gets the count from the scale, whatever its precision."""
    if axis.scale is None or isinstance(axis.scale, Value):
        return False
    if not isinstance(axis.size, int):
        return axis.scale * 64 % 1 == 0
    single = float(np.float32(axis.scale))
    return all(_scaled(axis.size, single, dtype) == axis.count for dtype in (FLOAT32, FLOAT64))


def _picks_alike(axis: _Axis, alignment: Alignment) -> bool:
    """Whether rounding errors leave Resize and Paddle with the same nearest elements."""
    size, count, scale = axis.size, axis.count, axis.step_scale
    if alignment != "align_corners" and axis.has_whole_scale:
        scale = axis.scale
    if isinstance(scale, Value) or (isinstance(count, int) and count > TABLE_ELEMENTS):
        return False
    if alignment != "align_corners" and scale is not None:
        outputs = np.arange(count if isinstance(count, int) else _LONGEST_AXIS, dtype=np.float32)
        ours, paddles = outputs / np.float32(scale), outputs * np.float32(1 / scale)
    elif isinstance(size, int) and isinstance(count, int):
        outputs = np.arange(count, dtype=np.float32)
        if alignment == "align_corners":
            last, gaps = np.float32(size - 1), np.float32(max(count - 1, 1))
            ours, paddles = outputs * last / gaps + 0.5, outputs * (last / gaps) + 0.5
            return bool((ours % 1 != 0).all() and (np.floor(ours) == np.floor(paddles)).all())
        ours, paddles = outputs / np.float32(count / size), outputs * np.float32(size / count)
    else:
        return size == count
    return bool((np.floor(ours) == np.floor(paddles)).all())


def _steps(axes: Sequence[_Axis], alignment: Alignment, lone_has_step: bool) -> list[Value]:
    """The distance in the input between outputs, which Paddle holds in float32."""
    keeps_shape = reduce(op.And, (op.Equal(constant(axis.size), axis.count) for axis in axes))
    steps = []
    for axis in axes:
        size, count = cast(axis.size, FLOAT32), cast(axis.count, FLOAT32)
        if alignment == "align_corners":
            step = (size - 1) / (count - 1)
        elif axis.step_scale is None:
            step = size / count
        else:
            step = op.Where(keeps_shape, 1.0, cast(1 / cast(axis.step_scale, FLOAT64), FLOAT32))
        has_step = axis.has_several or (lone_has_step and alignment != "align_corners")
        steps.append(step if has_step else op.Where(count > 1, step, 0))
    return steps


def _gathered(
    x: Value,
    axes: Sequence[_Axis],
    steps: Sequence[Value],
    method: Method,
    alignment: Alignment,
    antialias: bool,
) -> Value:
    precision = FLOAT64 if x.dtype == FLOAT64 else FLOAT32
    y = x if method == "nearest" else cast(x, precision)
    # The last axis is the slowest to gather along, so it goes while the tensor is small.
    for position, (axis, step) in reversed(list(enumerate(zip(axes, steps, strict=True), 2))):
        if method == "nearest":
            y = op.Gather(y, _clamped(_nearest(axis, step, alignment), axis), axis=position)
            continue
        if antialias:
            taps, weights = _antialiased_taps(axis, cast(step, precision), method)
        elif method == "bicubic":
            taps, weights = _cubic_taps(_places(axis, cast(step, FLOAT64), alignment), precision)
        else:
            taps, weights = _linear_taps(_places(axis, step, alignment))
        weights = unsqueeze(cast(weights, precision), *range(2, x.rank - position + 1))
        terms = op.Gather(y, _clamped(taps, axis), axis=position) * weights
        y = op.ReduceSum(terms, [position], keepdims=0)
    return cast(y, x.dtype)


def _blended_bytes(
    x: Value,
    axes: Sequence[_Axis],
    steps: Sequence[Value],
    alignment: Alignment,
    is_before_3_3: bool,
) -> Value:
    """The result is truncated, so each product and sum is rounded just as Paddle's is."""
    if x.rank == 3 and not is_before_3_3:
        # Paddle 3.3 holds the fraction in a byte, and so blends nothing.
        step = cast(steps[0], FLOAT64) if alignment == "half_pixel" else steps[0]
        return op.Gather(x, _clamped(_places(axes[0], step, alignment), axes[0]), axis=2)
    terms = [cast(x, FLOAT32)]
    for position, (axis, step) in enumerate(zip(axes, steps, strict=True), 2):
        if (x.rank, position) == (4, 2) and not is_before_3_3:
            step = cast(step, FLOAT64)  # only the rows of a picture are placed in float64
        taps, weights = _linear_taps(cast(_places(axis, step, alignment), FLOAT32))
        taps, weights = _clamped(taps, axis), unsqueeze(weights, *range(2, x.rank - position + 1))
        terms = [
            op.Gather(term, op.Gather(taps, side), axis=position) * op.Gather(weights, side)
            for term in terms
            for side in (0, 1)
        ]
    if x.rank == 4:
        terms = [terms[corner] for corner in (0, 2, 1, 3)]
    return cast(reduce(op.Add, terms), x.dtype)


def _clamped(taps: Value, axis: _Axis) -> Value:
    return op.Min(op.Max(cast(taps, INT64), 0), axis.size - 1)


def _places(axis: _Axis, step: Value, alignment: Alignment) -> Value:
    outputs = arange(axis.count, step.dtype)
    return (outputs + 0.5) * step - 0.5 if alignment == "half_pixel" else outputs * step


def _nearest(axis: _Axis, step: Value, alignment: Alignment) -> Value:
    places = _places(axis, step, alignment)
    if alignment != "align_corners":
        return places
    return cast(places, FLOAT64) + 0.5 if current().target.float64 else round_ties_away(places)


def _linear_taps(places: Value) -> tuple[Value, Value]:
    """The indices that each output reads, and their weights, both [taps, count]."""
    places = unsqueeze(op.Max(places, 0), 0)
    low = op.Floor(places)
    fraction = places - low
    return op.Concat(low, low + 1, axis=0), op.Concat(1 - fraction, fraction, axis=0)


def _cubic_taps(places: Value, precision: DType) -> tuple[Value, Value]:
    places = cast(places, precision)
    taps = op.Floor(places) + constant([[-1], [0], [1], [2]], precision)
    return taps, _cubic(op.Abs(taps - places), -0.75)


def _antialiased_taps(axis: _Axis, step: Value, method: Method) -> tuple[Value, Value]:
    """The filter is stretched by the step, and loses what lies outside the input."""
    stretch = op.Max(step, 1)
    reach = stretch * (2 if method == "bicubic" else 1)
    centres = (arange(axis.count, step.dtype) + 0.5) * step - 0.5
    count = as_dim(cast(op.Ceil(reach * 2), INT64))
    taps = op.Floor(centres - reach) + 1 + unsqueeze(arange(count, step.dtype), 1)
    distances = op.Abs(taps - centres) / stretch
    weights = _cubic(distances, -0.5) if method == "bicubic" else op.Max(1 - distances, 0)
    weights = op.Where((taps >= 0) & (taps < cast(axis.size, step.dtype)), weights, 0)
    return taps, weights / op.ReduceSum(weights, [0])


def _cubic(distance: Value, a: float) -> Value:
    near = ((a + 2) * distance - (a + 3)) * distance * distance + 1
    far = (((distance - 5) * distance + 8) * distance - 4) * a
    return op.Where(distance <= 1, near, op.Where(distance < 2, far, 0))
