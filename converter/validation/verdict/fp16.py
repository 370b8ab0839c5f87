"""The standard for an `--fp16` model. Its error is reported, and only an unreasonable one fails."""

from collections.abc import Collection, Mapping

import numpy as np
import onnx

from paddleops.converter.base.dtypes import FLOAT32, Array, is_float
from paddleops.converter.validation.verdict.comparison import Comparison, Spreads, compare, distance
from paddleops.converter.validation.verdict.fp16_emulation import Float16Tensors, with_real_rounding
from paddleops.converter.validation.verdict.precision import Precision

# The error that is reasonable: a share of the tensor, and an amount that is always allowed.
_WHOLE_MODEL = (0.05, 1e-3)
_ONE_OP = (0.005, 1e-6)
# Correct ops can leave an error of some percent in a deep detector. At this much, an NMS or an
# argmax would choose at random.
_BEFORE_CHOICE = (0.25, 1e-3)


class Float16(Precision):
    notes = ("the model is float16 inside: the largest error is what that costs",)
    suspects = "The model may need more range or precision: convert it without --fp16."
    noise = 2.0**-9
    is_coarse = True
    excuses_drift = False
    emulation_name = "real float16 rounding"

    def __init__(self, model: onnx.ModelProto, labels: Collection[str]) -> None:
        """`labels` are the names of the Paddle variables, which the model's tensors may have."""
        self.emulation = with_real_rounding(model)
        self._tensors = Float16Tensors(model, labels)

    def compare(self, got: Array, want: Array) -> Comparison:
        return _compare_by_share(got, want, *_WHOLE_MODEL)

    def compare_op(
        self, name: str, got: Array, want: Array, spreads: Spreads, is_strict: bool
    ) -> Comparison:
        if name not in self._tensors.inexact:
            return super().compare_op(name, got, want, spreads, is_strict)
        result = _compare_by_share(got, want, *(_ONE_OP if is_strict else _WHOLE_MODEL))
        if result.verdict == "ok":
            return result
        # A sum may cancel, and a loop may make choices of its own.
        noisy = compare(got, want, spreads(self.noise))
        return result if noisy.verdict == "mismatch" else noisy

    def compare_before_choice(self, got: Array, want: Array) -> Comparison:
        return _compare_by_share(got, want, *_BEFORE_CHOICE)

    def widen(self, got: Array, want: Array) -> Array:
        return got.astype(FLOAT32) if got.dtype == np.float16 and want.dtype == FLOAT32 else got

    def overflow(self, output: str, results: Mapping[str, Array]) -> str | None:
        tensor = self._tensors.first_overflow(output, results)
        return tensor and f"{tensor} overflows float16, whose largest number is 65504"


def _compare_by_share(got: Array, want: Array, share: float, least: float) -> Comparison:
    if got.dtype != want.dtype or got.shape != want.shape or not is_float(want.dtype):
        return compare(got, want)
    errors = distance(got, want)
    error = float(errors.max(initial=0))
    finite = want[np.isfinite(want)].astype(np.float64)
    tolerance = max(share * float(np.abs(finite).max(initial=0)), least)
    if error <= tolerance:
        return Comparison("ok", error, tolerance)
    # A steep edge, as of a mask, moves a few elements far.
    found = float(np.linalg.norm(errors)) / max(float(np.linalg.norm(finite)), least)
    detail = f"its error is {found:.1%} of it, by root mean square"
    return Comparison("ok" if found <= share else "mismatch", error, tolerance, detail)
