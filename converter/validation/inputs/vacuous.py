"""Outputs that would look the same in a wrong model."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array, is_integer
from paddleops.converter.program.ir import Program
from paddleops.converter.validation.inputs.sample import Sample
from paddleops.converter.validation.verdict.comparison import distance, tolerance_of

# What varies by fewer tolerances than this is as good as constant.
_FEWEST_TOLERANCES = 10


def weak_outputs(program: Program, samples: Sequence[Sample]) -> dict[str, str]:
    """What is wrong with each, as the end of a sentence that starts with its name."""
    arrays = {name: [sample.expected[name] for sample in samples] for name, _ in program.fetches}
    if all(sample.detects_nothing for sample in samples):
        return dict.fromkeys(arrays, "has no detections in any run")
    weak = {name: problem for name in arrays if (problem := _problem(arrays[name]))}
    # Beside other outputs, a vector of integers counts their rows, and may well be constant.
    counts = {name for name, (x, *_) in arrays.items() if is_integer(x.dtype) and x.ndim < 2}
    return weak if len(weak) == len(arrays) else {n: weak[n] for n in weak if n not in counts}


def _problem(arrays: Sequence[Array]) -> str | None:
    values = np.concatenate([x.ravel() for x in arrays])
    if not values.size:
        return "is empty in every run"
    if not np.isfinite(values).any():
        return "is never finite"
    if _are_alike(values):
        return "is nearly constant"
    shapes = {x.shape[1:] for x in arrays if x.ndim}
    if len(shapes) == 1 and all(x.ndim for x in arrays) and _are_alike(np.concatenate(arrays)):
        return "is nearly the same for every input"
    return None


def _are_alike(rows: Array) -> bool:
    is_near = distance(rows, rows[:1]) <= _FEWEST_TOLERANCES * tolerance_of(rows[:1])
    return len(rows) > 1 and bool(is_near.all())
