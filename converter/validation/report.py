"""What `validate` found."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from paddleops.converter.validation.verdict.comparison import Verdict


@dataclass(frozen=True)
class Row:
    """One output, over all runs. The error and its tolerance are those of the worst element."""

    name: str
    dtype: str
    shapes: tuple[tuple[int, ...], ...]
    low: float | None  # the range of the reference's finite values
    high: float | None
    error: float
    tolerance: float
    verdict: Verdict
    detail: str
    unjudged: int  # the most elements that near ties decided in one run

    @property
    def ok(self) -> bool:
        return self.verdict == "ok"


@dataclass(frozen=True)
class Culprit:
    """The first Paddle op whose results differ, given the model's own operands."""

    place: str
    type: str
    attributes: Mapping[str, Any]
    operands: Mapping[str, str]  # the type of each, by variable
    variable: str  # the result that differs
    error: float
    tolerance: float
    detail: str
    # Earlier ops that may be at fault instead, because the model keeps none of their results.
    merged_with: tuple[str, ...]
    saved: str | None = None  # the path of the program.json that holds it
    reproduces: bool | None = None  # whether that program, converted now, differs too


@dataclass(frozen=True)
class Report:
    rows: tuple[Row, ...]
    ways: tuple[str, ...]  # how the model was run
    runs: int  # in each of those ways
    notes: tuple[str, ...]  # what the check could not show
    culprit: Culprit | None = None
    paddle: str | None = None  # the release whose results were the standard, if one was run

    @property
    def ok(self) -> bool:
        """Whether every output was judged, and none is a mismatch."""
        return all(row.ok for row in self.rows)

    def __bool__(self) -> bool:
        return self.ok
