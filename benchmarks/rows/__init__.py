"""The rows of the table. Every module here is imported, and registers its own:

    @row("nms", "NMS and proposals", against="Paddle", place=50)
    def nms(peers: Peers) -> Iterator[Ratio]:
        ...
        yield Ratio("multiclass_nms3, batch 8", ours, theirs)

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
    unit: Literal["seconds", "bytes", "count"] = "seconds"
    peer: str = ""  # which one `theirs` is, where the row has several

    @property
    def value(self) -> float:
        return self.ours / self.theirs


Measure: TypeAlias = Callable[[Peers], Iterable[Ratio]]


@dataclass(frozen=True)
class Row:
    title: str
    against: str
    place: int  # rows are listed in this order
    is_published: bool  # otherwise its results are only printed
    measure: Measure


_ROWS: dict[str, Row] = {}


def row(
    name: str, title: str, *, against: str, place: int, is_published: bool = True
) -> Callable[[Measure], Measure]:
    def register(measure: Measure) -> Measure:
        _ROWS[name] = Row(title, against, place, is_published, measure)
        return measure

    return register


def all_rows() -> dict[str, Row]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return dict(sorted(_ROWS.items(), key=lambda item: item[1].place))
