"""The rows of the table. Every module here is imported, and registers its own:

    @row("nms", "NMS and proposals", against="Paddle", place=50)
    def nms(peers: Peers) -> Iterator[Ratio]:
        ...
        yield Ratio("multiclass_nms3, batch 8", ours, theirs, limit=1.5)

A row checks that its sides agree before it times them. Scripts that run in a peer's environment
belong in `in_paddle/`.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from peers import Peers


@dataclass(frozen=True)
class Ratio:
    workload: str
    ours: float
    theirs: float
    limit: float  # the most that ours / theirs may be
    unit: Literal["seconds", "bytes", "count", "ratio"] = "seconds"
    peer: str = ""  # which one `theirs` is, where the row has several

    @property
    def value(self) -> float:
        return self.ours / self.theirs

    @property
    def is_met(self) -> bool:
        return self.value <= self.limit


Measure: TypeAlias = Callable[[Peers], Iterable[Ratio]]


@dataclass(frozen=True)
class Row:
    title: str
    against: str
    place: int  # rows are listed in this order
    measure: Measure


_ROWS: dict[str, Row] = {}


def row(name: str, title: str, *, against: str, place: int) -> Callable[[Measure], Measure]:
    def register(measure: Measure) -> Measure:
        _ROWS[name] = Row(title, against, place, measure)
        return measure

    return register


def all_rows() -> dict[str, Row]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return dict(sorted(_ROWS.items(), key=lambda item: item[1].place))
