"""The standard for a model that Paddle quantised, and that has integer convolutions."""

from collections.abc import Mapping

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.level_names import Grid
from paddleops.converter.validation.verdict.comparison import Comparison, Spreads, compare
from paddleops.converter.validation.verdict.precision import Precision

# The converter expects 1% at most. A channel that is constant moves as a whole, or not at all.
_MOST_MOVED = 0.05


class RoundedBias(Precision):
    """QLinearConv's bias is an integer, which moves a few results to the next level."""

    def __init__(self, grids: Mapping[str, Grid]) -> None:
        self._grids = grids

    def compare_op(
        self, name: str, got: Array, want: Array, spreads: Spreads, is_strict: bool
    ) -> Comparison:
        if name in self._grids and got.shape == want.shape and got.size:
            step = abs(self._grids[name].scale)
            steps = np.abs(got - want) / step
            moved = steps > 0.5
            if compare(np.where(moved, want, got), want).verdict == "ok":
                error = float(steps.max())
                if error < 1.5 and moved.mean() <= _MOST_MOVED:
                    return Comparison("ok", error * step, step)
        return super().compare_op(name, got, want, spreads, is_strict)
