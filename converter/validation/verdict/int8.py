"""The standard for an `--int8` model. Its error is reported, and only an unreasonable one fails."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array, is_float
from paddleops.converter.base.errors import refusing
from paddleops.converter.validation.verdict.comparison import Comparison, Spreads, compare, distance
from paddleops.converter.validation.verdict.precision import Precision

# The error that is reasonable, by root mean square. The converter aims well below it.
_WHOLE_MODEL, _ONE_OP = 0.25, 0.2


class Int8(Precision):
    suspects = "Calibrate it on inputs like these, or convert it without --int8."
    noise = 2.0**-7
    is_coarse = True
    is_repeatable = False  # a tensor that is an output keeps its node from being fused

    def __init__(self, record: str, *, inputs_are_made_up: bool) -> None:
        """`record` is the converter's, from the model's metadata."""
        with refusing("the model's record of its quantisation is damaged"):
            content = json.loads(record)
            self._ranges = {n: (float(a), float(b)) for n, (a, b) in content["ranges"].items()}
            # Its ranges were chosen for other inputs, so only each op can be held to a limit.
            self.excuses_drift = inputs_are_made_up and bool(content["calibrated"])
        self.notes = ("the model is int8 inside: the error is what that costs",)
        if self.excuses_drift:
            self.notes += ("made-up inputs can show a fault, but not its accuracy: use --feed",)

    def fit_inputs(self, feeds: Mapping[str, Any]) -> Mapping[str, Any]:
        def fit(x: Array, low: float, high: float) -> Array:
            return np.interp(x, (x.min(), x.max()), (low, high)).astype(x.dtype) if x.size else x

        fitted = {n: fit(x, *self._ranges[n]) for n, x in feeds.items() if n in self._ranges}
        return {**feeds, **fitted} if fitted else feeds

    def compare(self, got: Array, want: Array) -> Comparison:
        return _compare_by_share(got, want, _WHOLE_MODEL)

    def compare_op(
        self, name: str, got: Array, want: Array, spreads: Spreads, is_strict: bool
    ) -> Comparison:
        step = 0.0
        if name in self._ranges:
            low, high = self._ranges[name]
            want, step = want.clip(low, high), (high - low) / 255
        if is_float(want.dtype):
            return _compare_by_share(got, want, _ONE_OP, step)
        return super().compare_op(name, got, want, spreads, is_strict)

    def compare_before_choice(self, got: Array, want: Array) -> Comparison:
        return Comparison("ok") if self.excuses_drift else self.compare(got, want)


def _compare_by_share(got: Array, want: Array, share: float, step: float = 0) -> Comparison:
    """The error and the tolerance are root mean squares. Rounding to a `step` is always allowed."""
    if got.dtype != want.dtype or got.shape != want.shape or not is_float(want.dtype):
        return compare(got, want)
    error = _root_mean_square(distance(got, want))
    size = max(_root_mean_square(want[np.isfinite(want)]), 1e-6)
    tolerance = share * size + step
    detail = f"its error is {error / size:.1%} of it, by root mean square"
    return Comparison("ok" if error <= tolerance else "mismatch", error, tolerance, detail)


def _root_mean_square(x: Array) -> float:
    return float(np.linalg.norm(x.astype(np.float64).ravel())) / max(x.size, 1) ** 0.5
