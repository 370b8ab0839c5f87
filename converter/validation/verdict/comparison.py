"""Compare one tensor with the reference's."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array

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
# If noise moves an element by more than this share of its size, it has flipped a near tie.
_JUMP = 0.01
# How often two samples of one distribution may be taken to differ.
_FALSE_ALARMS = 1e-9


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    error: float = 0.0
    tolerance: float = 0.0
    detail: str = ""
    unjudged: int = 0  # elements that differ, and that rounding decides

    def seen_with(self, way: str) -> "Comparison":
        return (
            replace(self, detail=f"with {way}, {self.detail}")
            if self.verdict == "mismatch"
            else self
        )


@dataclass(frozen=True)
class Spread:
    """The reference's result, and what became of it under noise."""

    centre: Array
    others: Sequence[Array]
    margin: float  # how much of the noise's effect real rounding may have


# Given the relative noise, or None for what suits each dtype.
Spreads = Callable[[float | None], Iterable[Spread]]


def compare(
    got: Array, want: Array, spreads: Iterable[Spread] = (), strictness: float = 1
) -> Comparison:
    """`spreads`, each wider than the last, are costly: they are read only until one decides."""
    if got.dtype != want.dtype:
        return Comparison("mismatch", detail=f"the dtype is {got.dtype}, not {want.dtype}")
    allowed = tolerance_of(want, strictness)
    if got.shape == want.shape:
        result = _within(got, want, allowed)
    else:
        problem = f"the shape is {list(got.shape)}, not {list(want.shape)}"
        result = Comparison("mismatch", detail=problem)
    for spread in spreads if result.verdict == "mismatch" else ():
        if got.shape == want.shape == spread.centre.shape:
            result = _within_spread(got, want, allowed, spread)
        elif _is_among_shapes(got, spread) and _is_among_shapes(want, spread):
            result = Comparison("not judged", detail="a near tie decides its number of rows")
        if result.verdict != "mismatch":
            break
    return result


def compare_draws(got: Array, want: Array) -> Comparison:
    """Whether two random tensors have one distribution, by the Kolmogorov-Smirnov test."""
    if got.dtype != want.dtype or got.shape != want.shape or not want.size:
        return compare(got, want)
    draws = [np.sort(x.astype(np.float64), axis=None) for x in (got, want)]
    ours, theirs = (np.searchsorted(x, np.concatenate(draws), side="right") for x in draws)
    gap = float(np.abs(ours - theirs).max()) / want.size
    limit = math.sqrt(math.log(2 / _FALSE_ALARMS) / want.size)
    if gap <= limit:
        return Comparison("ok", gap, limit)
    return Comparison("mismatch", gap, limit, "its draws have another distribution")


def tolerance_of(want: Array, strictness: float = 1) -> Array:
    relative, absolute = _TOLERANCES.get(want.dtype.name, (0, 0))
    return np.asarray(relative / strictness * _size(want) + absolute)


def distance(got: Array, want: Array) -> Array:
    """0 where both are NaN or the same infinity; infinite where only one is."""
    with np.errstate(all="ignore"):
        gaps = np.abs(_widen(got) - _widen(want))
    if want.dtype.name in _TOLERANCES and np.isfinite(gaps).all():
        return np.asarray(gaps)
    is_same = (got == want) | ((got != got) & (want != want))
    # Large integers that differ may be equal as floats.
    least = 0 if want.dtype.name in _TOLERANCES else 1
    return np.where(is_same, 0, np.maximum(np.nan_to_num(gaps, nan=np.inf, posinf=np.inf), least))


def _is_among_shapes(x: Array, spread: Spread) -> bool:
    shapes = [other.shape for other in (spread.centre, *spread.others) if other.ndim == x.ndim]
    return bool(shapes) and all(
        min(sizes) <= size <= max(sizes) for size, *sizes in zip(x.shape, *shapes, strict=True)
    )


def _within_spread(got: Array, want: Array, allowed: Array, spread: Spread) -> Comparison:
    drift, is_tied = np.zeros(want.shape), np.zeros(want.shape, bool)
    is_astray = distance(got, spread.centre) > allowed
    for other in spread.others:
        drift = np.maximum(drift, _drift(other, spread.centre))
        if other.shape == want.shape:
            # However small the step, the noise has made the same choice as the model.
            is_tied |= (distance(other, got) <= allowed) & is_astray
    is_tied |= (jumps := drift > _JUMP * _size(want) * allowed.any())
    smooth = np.where(jumps, 0, drift) * spread.margin
    if allowed.all():
        # Bounded both ways, so that a box's corners do not widen the tolerance of its score.
        widened = np.minimum(smooth.max(), allowed * (smooth / allowed).max())
        allowed = np.maximum(allowed, widened)

    is_excused = is_tied & (distance(got, want) > allowed)
    result = _within(np.where(is_excused, want, got), want, allowed)
    if result.verdict == "mismatch" or not is_excused.any():
        return result
    count = int(is_excused.sum())
    detail = f"near ties decide {count} of {want.size} elements"
    verdict: Verdict = "not judged" if 2 * count > want.size else "ok"
    return replace(result, verdict=verdict, detail=detail, unjudged=count)


def _drift(other: Array, centre: Array) -> Array:
    """Infinite in the rows that the other lacks."""
    drift = np.full(centre.shape, np.inf)
    if other.ndim == centre.ndim:
        common = tuple(map(slice, map(min, other.shape, centre.shape)))
        drift[common] = distance(other[common], centre[common])
    return drift


def _within(got: Array, want: Array, allowed: Array) -> Comparison:
    errors = distance(got, want)
    if not errors.size:
        return Comparison("ok")
    fails = errors > allowed
    candidates = np.where(fails, errors, -1) if fails.any() else errors
    worst = np.unravel_index(np.argmax(candidates), errors.shape)
    error, tolerance = float(errors[worst]), float(allowed[worst])
    if not fails.any():
        return Comparison("ok", error, tolerance)
    place = [int(index) for index in worst]
    values = f"{got[worst]!s}, not {want[worst]!s}"
    detail = f"{fails.sum()} of {fails.size} differ; at {place} it is {values}"
    return Comparison("mismatch", error, tolerance, detail)


def _widen(x: Array) -> Array:
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def _size(x: Array) -> Array:
    """Each magnitude plus the mean one, capped so that a box's corners do not hide its score."""
    magnitudes = np.where(np.isfinite(x), np.abs(_widen(x)), 0)
    return np.asarray(magnitudes + (min(float(magnitudes.mean()), 1) if x.size else 0))
