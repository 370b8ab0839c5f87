"""The geometry of a window that slides over a tensor, which convolutions and pools share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from paddleops.converter.errors import require
from paddleops.converter.graph import Dim, Value, maximum, move_axis, op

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
    def slack(self) -> Dim:
        """How far the window can move."""
        return self.size + (self.before + self.after - (self.dilation * (self.kernel - 1) + 1))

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
    shape = [*x.shape[:2], *(axis.size + axis.before + axis.after for axis in axes)]
    return op.Pad(x, [0, 0, *before, 0, 0, *after], fill, shape=shape), [0 for _ in before + after]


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
