"""Compare one output of one run with the reference's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from paddleops.converter.dtypes import Array

Verdict = Literal["ok", "not judged", "mismatch"]

# (relative, absolute) tolerances. Integers, booleans and offsets have none.
_TOLERANCES = {
    "float16": (4e-3, 1e-3),
    "bfloat16": (3e-2, 1e-2),
    "float32": (1e-4, 1e-6),
    "complex64": (1e-4, 1e-6),
    "float64": (1e-9, 1e-12),
    "complex128": (1e-9, 1e-12),
}
# A model may be this many times as far off as a few shaken runs of the reference were.
_MARGIN = 4
# Rounding that moves an output by more than this share of its size has tipped a decision.
_JUMP = 0.01


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    error: float = 0.0
    tolerance: float = 0.0
    detail: str = ""

    def seen_with(self, way: str) -> "Comparison":
        return (
            replace(self, detail=f"with {way}, {self.detail}")
            if self.verdict == "mismatch"
            else self
        )


def compare(got: Array, want: Array, shaken: Callable[[], Sequence[Array]]) -> Comparison:
    """`shaken` gives the reference's result under other rounding. It is asked only in doubt."""
    if got.dtype != want.dtype:
        return Comparison("mismatch", detail=f"the dtype is {got.dtype}, not {want.dtype}")
    allowed = _tolerance(want)
    if got.shape == want.shape and (result := _within(got, want, allowed)).verdict == "ok":
        return result
    others = shaken()
    if any(other.shape != want.shape for other in others):
        return Comparison("not judged", detail="a near tie decides its number of rows")
    if got.shape != want.shape:
        return Comparison(
            "mismatch", detail=f"the shape is {list(got.shape)}, not {list(want.shape)}"
        )

    drift = np.max([np.zeros(want.shape), *(_distance(other, want) for other in others)], axis=0)
    jumps = drift > (_JUMP * (_magnitude(want) + _typical(want)) if allowed.any() else 0)
    allowed = np.maximum(allowed, _MARGIN * drift[~jumps].max(initial=0))
    result = _within(got, want, allowed)
    if 0 < (_distance(got, want) > allowed).sum() <= _MARGIN * jumps.sum():
        return Comparison("not judged", detail="near ties decide some of its elements")
    return result


def _within(got: Array, want: Array, allowed: Array) -> Comparison:
    errors = _distance(got, want)
    if not errors.size:
        return Comparison("ok")
    fails = errors > allowed
    candidates = np.where(fails, errors, -1) if fails.any() else errors
    worst = np.unravel_index(np.argmax(candidates), errors.shape)
    error, tolerance = float(errors[worst]), float(allowed[worst])
    if not fails.any():
        return Comparison("ok", error, tolerance)
    place = [int(index) for index in worst]
    detail = (
        f"{fails.sum()} of {fails.size} differ; at {place} it is {got[worst]}, not {want[worst]}"
    )
    return Comparison("mismatch", error, tolerance, detail)


def _distance(got: Array, want: Array) -> Array:
    """0 where both are NaN or the same infinity; infinite where only one is."""
    with np.errstate(all="ignore"):
        distance = np.abs(_widened(got) - _widened(want))
    is_same = (got == want) | ((got != got) & (want != want))
    # Large integers that differ may be equal as floats.
    least = 0 if want.dtype.name in _TOLERANCES else 1
    return np.where(
        is_same, 0, np.maximum(np.nan_to_num(distance, nan=np.inf, posinf=np.inf), least)
    )


def _widened(x: Array) -> Array:
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def _magnitude(x: Array) -> Array:
    return np.nan_to_num(np.abs(_widened(x)), posinf=0)


def _typical(x: Array) -> float:
    """At most 1, so that a box's corners do not hide an error in its score."""
    return min(float(_magnitude(x).mean()), 1) if x.size else 0


def _tolerance(want: Array) -> Array:
    relative, absolute = _TOLERANCES.get(want.dtype.name, (0, 0))
    return np.asarray(relative * (_magnitude(want) + _typical(want)) + absolute)
