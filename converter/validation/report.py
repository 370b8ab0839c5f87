"""What `validate` found."""

from dataclasses import dataclass

from paddleops.converter.validation.comparison import Verdict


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

    @property
    def ok(self) -> bool:
        return self.verdict != "mismatch"


@dataclass(frozen=True)
class Report:
    rows: tuple[Row, ...]
    ways: tuple[str, ...]  # how the model was run
    runs: int  # in each of those ways
    notes: tuple[str, ...]  # what the check could not show

    @property
    def ok(self) -> bool:
        return all(row.ok for row in self.rows)

    def __bool__(self) -> bool:
        return self.ok
