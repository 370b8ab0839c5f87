"""The standard that a model is held to. It is chosen once, by the model's arithmetic."""

from collections.abc import Mapping
from typing import Any

import onnx

from paddleops.converter.base.dtypes import Array
from paddleops.converter.validation.verdict.comparison import Comparison, Spreads, compare

# To prove a model right, one op must keep to this fraction of the tolerance of a whole model.
_STRICTNESS = 5


class Precision:
    """The model computes in the source's own dtypes. A subclass stands for narrower ones."""

    notes: tuple[str, ...] = ()
    # What else may be wrong, where an output differs and no op does.
    suspects = (
        "Suspect the inputs' and outputs' declarations, the offsets, or a fusion that ONNX Runtime "
        "makes."
    )
    # The relative noise that stands in for the model's rounding, if that is not its dtypes' own.
    noise: float | None = None
    # Whether the tolerance is so wide that an output within it must still be followed op by op.
    is_coarse = False
    # Whether an output may drift if each op agrees, even where no near tie went the other way.
    excuses_drift = True
    # Whether a run that also gives the tensors in between has the same outputs.
    is_repeatable = True
    # A copy of the model that rounds as its real target does, where the CPU does not.
    emulation: onnx.ModelProto | None = None
    emulation_name = ""

    def fit_inputs(self, feeds: Mapping[str, Any]) -> Mapping[str, Any]:
        """Made-up inputs, brought into the ranges that the model was made for."""
        return feeds

    def compare(self, got: Array, want: Array) -> Comparison:
        """Judge a tensor that the model computed all the way from its inputs."""
        return compare(got, want)

    def compare_op(
        self, name: str, got: Array, want: Array, spreads: Spreads, is_strict: bool
    ) -> Comparison:
        """Judge the tensor `name` against what the reference makes of the same operands."""
        return compare(got, want, spreads(None), _STRICTNESS if is_strict else 1)

    def compare_before_choice(self, got: Array, want: Array) -> Comparison:
        """Judge the error accumulated in the operand of a discontinuous op, such as an argmax."""
        return Comparison("ok")

    def widen(self, got: Array, want: Array) -> Array:
        """One of the model's intermediate tensors, in the source's dtype."""
        return got

    def overflow(self, output: str, results: Mapping[str, Array]) -> str | None:
        """What left the range of its dtype on the way to an output, as a sentence."""
        return None
