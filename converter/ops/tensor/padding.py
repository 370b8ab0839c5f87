"""Padding."""

from collections.abc import Mapping, Sequence
from typing import Literal

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops._windows import pad_axes
from paddleops.converter.toolkit import Dim, Scalar, Value, arange, cast, fail_if, op, with_shape

Pads = Mapping[int, tuple[Dim, Dim]]


@lowers("pad", on_complex=overloads.linear_in("x pad_value"))
def pad(x: Value, pad_value: Scalar = 0, *, paddings: Sequence[Dim]) -> Value:
    require(all(isinstance(n, Value) or n >= 0 for n in paddings), "paddings cannot be negative")
    pads = _pads(range(x.rank), paddings)
    keeps_rows = pads.get(0) == (0, 0)
    return pad_axes(x, pads, cast(pad_value, x.dtype)).with_lod(x.lod if keeps_rows else ())


@lowers("pad_constant_like", keeps_lod="x")
def pad_constant_like(x: Value, y: Value, *, pad_value: float = 0.0) -> Value:
    """y, padded at the end of each axis to the shape of x."""
    require(x.rank == y.rank, f"X has rank {x.rank}, and Y rank {y.rank}")
    for wanted, size in zip(x.shape, y.shape, strict=True):
        y = fail_if(y, size > wanted, "Y must not be larger than X on any axis")
    pads = {axis: (0, x.shape[axis] - y.shape[axis]) for axis in range(x.rank)}
    return with_shape(pad_axes(y, pads, cast(pad_value, y.dtype)), x.shape)


@lowers("pad2d", keeps_lod="x")
def pad2d(
    x: Value,
    paddings: Sequence[Dim],
    *,
    mode: Literal["constant", "reflect", "edge"] = "constant",
    pad_value: float = 0,
    data_format: Literal["NCHW", "NHWC"] = "NCHW",
) -> Value:
    require(x.rank == 4, f"X must have rank 4, not {x.rank}")
    axes = (2, 3) if data_format == "NCHW" else (1, 2)
    return _extended(x, _pads(axes, paddings), mode, pad_value)


@lowers("pad3d", keeps_lod="x", on_complex=overloads.linear_in("x pad_value"))
def pad3d(
    x: Value,
    paddings: Sequence[Dim],
    *,
    mode: Literal["constant", "reflect", "replicate", "circular"] = "constant",
    pad_value: float = 0,
    data_format: Literal["NCDHW", "NDHWC"] = "NCDHW",
) -> Value:
    require(x.rank == 5, f"X must have rank 5, not {x.rank}")
    axes = (4, 3, 2) if data_format == "NCDHW" else (3, 2, 1)
    return _extended(x, _pads(axes, paddings), "edge" if mode == "replicate" else mode, pad_value)


def _pads(axes: Sequence[int], paddings: Sequence[Dim]) -> Pads:
    wanted = 2 * len(axes)
    require(len(paddings) == wanted, f"paddings must have {wanted} entries, not {len(paddings)}")
    return {axis: (paddings[2 * i], paddings[2 * i + 1]) for i, axis in enumerate(axes)}


def _extended(x: Value, pads: Pads, mode: str, pad_value: float) -> Value:
    if mode == "constant":
        return pad_axes(x, pads, cast(pad_value, x.dtype))
    known = [(x.shape[axis], n) for axis in pads for n in pads[axis] if isinstance(n, int)]
    if mode == "reflect":
        fits = all(isinstance(size, Value) or n < size for size, n in known)
        require(fits, "a reflected padding must be shorter than its axis")
    # ONNX's Pad cannot wrap, and it crops before it extends.
    if mode != "circular" and all(n >= 0 for _, n in known):
        return pad_axes(x, pads, None, mode)
    for axis, (before, after) in pads.items():
        if (before, after) != (0, 0):
            size = x.shape[axis]
            places = arange(size + (before + after)) - before
            x = op.Gather(x, _sources(places, size, mode), axis=axis)
    return x


def _sources(places: Value, size: Dim, mode: str) -> Value:
    if mode == "circular":
        return places % size
    last = size - 1
    if mode == "reflect":
        return last - op.Abs(last - op.Abs(places))
    return op.Min(op.Max(places, 0), last)
