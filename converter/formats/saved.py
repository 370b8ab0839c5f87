"""A 1.x or 2.x program as it was saved: ops with named slots, over mutable variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paddleops.converter.program.ir import DeclaredType, Feed, Release, Weight


@dataclass(frozen=True)
class SavedOp:
    type: str
    inputs: Mapping[str, Sequence[str]]
    outputs: Mapping[str, Sequence[str]] | None  # None where a typed program left them out
    attrs: Mapping[str, Any]  # a value may be a Var or a SavedBlock
    place: str

    def output(self, slot: str) -> Sequence[str]:
        return (self.outputs or {}).get(slot, ())


@dataclass(frozen=True)
class SavedBlock:
    ops: Sequence[SavedOp]
    local_names: frozenset[str] = frozenset()  # the variables that the block itself declares
    array_names: frozenset[str] = frozenset()  # those of them that are tensor arrays


@dataclass(frozen=True)
class SavedProgram:
    source: str
    format: str
    release: Release
    feeds: tuple[Feed, ...]
    weights: Mapping[str, Weight]
    block: SavedBlock
    fetch: Sequence[str] | None  # None for the results that nothing reads
    files: tuple[Path, ...]
    declared_type: DeclaredType = lambda name: None
