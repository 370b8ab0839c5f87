"""Choose each tensor's range from the numbers that it takes."""

import math
from dataclasses import dataclass

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, Array
from paddleops.converter.passes.int8.quantize import Statistics

_BINS = 2048
# The shares of the numbers that may be clipped at each end. The one with the least error is taken.
_TAILS = (0, 1e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3)
_MOST_COUNTED = 1 << 20  # of one run's numbers
_NARROWEST = 1e-6


@dataclass
class Observer:
    """One tensor is shown to `bound` for each run, and then to `count` for each."""

    floor: float = -math.inf  # lower numbers are as good as this one
    low: float = 0.0
    high: float = 0.0
    size: int = 0  # the most elements in a run
    is_finite: bool = True

    def __post_init__(self) -> None:
        self._counts = np.zeros(_BINS + 1, np.int64)
        self._means: list[Array] = []

    def bound(self, x: Array) -> None:
        low, high = float(x.min(initial=0)), float(x.max(initial=0))
        self.is_finite &= math.isfinite(low) and math.isfinite(high)
        self.low, self.high = min(self.low, max(low, self.floor)), max(self.high, high, _NARROWEST)
        self.size = max(self.size, x.size)

    def count(self, x: Array, *, has_channels: bool) -> None:
        # With an odd stride, the sample does not follow a map's columns.
        sample = x.ravel()[:: x.size // _MOST_COUNTED | 1].clip(self.low, self.high)
        bins = ((sample - self.low) * (_BINS / (self.high - self.low))).astype(np.intp)
        self._counts += np.bincount(bins, minlength=_BINS + 1)
        if has_channels and x.size:
            self._means.append(x.reshape(*x.shape[:2], -1).mean(2).mean(0, FLOAT64))

    def statistics(self) -> Statistics:
        edges = np.linspace(self.low, self.high, _BINS + 1)
        shares = self._counts / max(self._counts.sum(), 1)
        below = np.cumsum(shares)

        def without(tail: float) -> tuple[float, float]:
            first, last = np.searchsorted(below, [tail, 1 - tail]) if tail else (0, _BINS)
            return min(edges[first], 0), max(edges[min(last + 1, _BINS)], _NARROWEST)

        def error(bounds: tuple[float, float]) -> float:
            step = (bounds[1] - bounds[0]) / 255
            return shares @ (edges - edges.clip(*bounds)) ** 2 + step**2 / 12

        low, high = min(map(without, _TAILS), key=error)
        means = np.mean(self._means, axis=0) if self._means else np.zeros(0)
        return Statistics(float(low), float(high), means)
