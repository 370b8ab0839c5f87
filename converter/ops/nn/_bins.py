"""Pooling over any ranges of each axis, by gathering them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paddleops.converter.base.dtypes import INT32, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops._windows import pad_axes
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    broadcast_to,
    op,
    product,
    reshape,
    squeeze,
    unsqueeze,
)

# The maximum of a window that holds only padding, in every dtype.
LOWEST = float(np.finfo(np.float32).min)


@dataclass(frozen=True)
class Bins:
    """The windows of one axis as ranges. They may overhang the axis, and differ in length."""

    starts: Value
    ends: Value
    longest: Dim

    def gathered(self, x: Value, axis: int, fill: float) -> Value:
        """x with the axis replaced by [windows, longest], and the fill where a window is short."""
        size = x.shape[axis]
        taps = unsqueeze(self.starts, 1) + arange(self.longest)
        is_inside = (taps >= 0) & (taps < unsqueeze(self.ends, 1)) & (taps < size)
        return op.Gather(
            pad_axes(x, {axis: (0, 1)}, fill), op.Where(is_inside, taps, size), axis=axis
        )

    def lengths_within(self, low: Dim, high: Dim) -> Value:
        return op.Min(self.ends, high) - op.Max(self.starts, low)


def require_planes(x: Value, rank: int) -> Value:
    require(x.rank == rank, f"X must have rank {rank}, not {x.rank}")
    require(is_float(x.dtype), f"X must have a float dtype, not {x.dtype}")
    return x


def reduce_bins(reduction: str, x: Value, axes: Sequence[Bins], fill: float) -> Value:
    for position, bins in enumerate(axes, 2):
        x = getattr(op, reduction)(bins.gathered(x, position, fill), [position + 1], keepdims=0)
    return x


def first_maxima(x: Value, axes: Sequence[Bins]) -> tuple[Value, Value]:
    """The maximum of each window, and where in its channel's plane that first occurs."""
    sizes = x.shape[2:]
    indices = broadcast_to(reshape(arange(product(sizes), INT32), sizes), x.shape)
    for position, bins in reversed(list(enumerate(axes, 2))):
        taps = position + 1
        x, indices = bins.gathered(x, position, LOWEST), bins.gathered(indices, position, -1)
        best = op.ArgMax(x, axis=taps)
        x, indices = (squeeze(op.GatherElements(v, best, axis=taps), taps) for v in (x, indices))
    return x, indices
