"""The geometry of a window that slides over a tensor, which convolutions and pools share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from paddleops.converter.base.errors import require
from paddleops.converter.toolkit import (
    Dim,
    Scalar,
    Value,
    arange,
    maximum,
    move_axis,
    op,
    product,
    reshape,
    unsqueeze,
)
from paddleops.converter.toolkit.shapes import gather_windows

Layout = Literal["NCHW", "NHWC", "NCDHW", "NDHWC"]
Padding = Literal["EXPLICIT", "SAME", "VALID"]


def channels_first(x: Value, layout: str) -> Value:
    return move_axis(x, -1, 1) if layout.endswith("C") else x


def in_layout(x: Value, layout: str) -> Value:
    """The reverse of `channels_first`."""
    return move_axis(x, 1, -1) if layout.endswith("C") else x


@dataclass(frozen=True)
class Window:
    """One axis."""

    size: Dim
    kernel: Dim
    stride: int
    dilation: int
    before: Dim
    after: Dim

    @property
    def span(self) -> Dim:
        return self.dilation * (self.kernel - 1) + 1

    @property
    def slack(self) -> Dim:
        """How far the window can move."""
        return self.size + (self.before + self.after - self.span)

    @property
    def transposed_size(self) -> Dim:
        """The smallest size that has `size` windows."""
        return (self.size - 1) * self.stride + (self.span - self.before - self.after)

    @property
    def taps(self) -> Value:
        """[kernel, count]: where on the padded axis each tap of each window lies."""
        return unsqueeze(arange(self.kernel) * self.dilation, 1) + arange(self.count) * self.stride

    @property
    def count(self) -> Dim:
        return self.slack // self.stride + 1

    @property
    def known_count(self) -> Dim | None:
        """The count where it takes no arithmetic at run time. Otherwise measuring is cheaper."""
        if self.stride == 1 and self.before + self.after == self.dilation * (self.kernel - 1):
            return self.size
        return self.count if isinstance(self.size, int) and isinstance(self.kernel, int) else None


def windows(
    sizes: Sequence[Dim],
    kernel: Sequence[Dim],
    strides: Sequence[int] | None,
    paddings: Sequence[int] | None,
    dilations: Sequence[int] | None,
    algorithm: Padding,
) -> list[Window]:
    axes = len(sizes)
    strides, dilations = (
        _per_axis("strides", strides, axes),
        _per_axis("dilations", dilations, axes),
    )
    pairs: Sequence[tuple[Dim, Dim]] = _padding_pairs(paddings, axes)
    if algorithm == "VALID":
        pairs = [(0, 0)] * axes
    elif algorithm == "SAME":
        pairs, dilations = list(map(_same_padding, sizes, kernel, strides)), [1] * axes
    columns = zip(sizes, kernel, strides, dilations, pairs, strict=True)
    return [Window(size, k, stride, dilation, *pair) for size, k, stride, dilation, pair in columns]


def with_static_pads(x: Value, axes: Sequence[Window], fill: float = 0) -> tuple[Value, list[Dim]]:
    """x and ONNX's `pads` attribute. Padding that depends on x's size is applied here instead."""
    before, after = [axis.before for axis in axes], [axis.after for axis in axes]
    if all(isinstance(pad, int) for pad in before + after):
        return x, before + after
    return _with_pads(x, axes, fill), [0 for _ in before + after]


def pad_axes(
    x: Value, pads: Mapping[int, tuple[Dim, Dim]], fill: Scalar | None = 0, mode: str | None = None
) -> Value:
    """x with (before, after) of the fill on some of its axes."""
    before, after = zip(*(pads.get(axis, (0, 0)) for axis in range(x.rank)), strict=True)
    if all(pad == 0 for pad in before + after):
        return x
    shape = [
        size + (first + last) for size, first, last in zip(x.shape, before, after, strict=True)
    ]
    return op.Pad(x, [*before, *after], fill, mode=mode, shape=shape)


def columns_of(x: Value, axes: Sequence[Window]) -> Value:
    """Each window of [N, C, *sizes] as one column of [N, C * taps, windows]."""
    taps_first = gather_windows(_with_pads(x, axes, 0), [axis.taps for axis in axes])
    depth = product([x.shape[1], *(axis.kernel for axis in axes)])
    return reshape(taps_first, [x.shape[0], depth, product(axis.count for axis in axes)])


def require_windows(axes: Sequence[Window]) -> None:
    for count in (axis.known_count for axis in axes):
        is_too_small = isinstance(count, int) and count < 1
        require(not is_too_small, "the output size is below 1: the filter is larger than the input")


def _with_pads(x: Value, axes: Sequence[Window], fill: float) -> Value:
    return pad_axes(x, {i: (axis.before, axis.after) for i, axis in enumerate(axes, 2)}, fill)


def _per_axis(name: str, given: Sequence[int] | None, axes: int) -> Sequence[int]:
    if given is None:
        return [1] * axes
    require(len(given) == axes, f"{name} must have {axes} entries, not {len(given)}")
    require(min(given) >= 1, f"{name} must be at least 1, not {list(given)}")
    return given


def _padding_pairs(paddings: Sequence[int] | None, axes: int) -> list[tuple[int, int]]:
    if paddings is None:
        return [(0, 0)] * axes
    require(
        len(paddings) in (axes, 2 * axes),
        f"paddings must have {axes} or {2 * axes} entries, not {len(paddings)}",
    )
    require(min(paddings) >= 0, f"paddings cannot be negative, as in {list(paddings)}")
    if len(paddings) == axes:
        return [(pad, pad) for pad in paddings]
    return list(zip(paddings[::2], paddings[1::2], strict=True))


def _same_padding(size: Dim, kernel: Dim, stride: int) -> tuple[Dim, Dim]:
    if stride == 1 or kernel == 1:
        total = kernel - 1
    else:
        total = maximum(kernel - 1 - (size + (stride - 1)) % stride, 0)
    return total // 2, total - total // 2
