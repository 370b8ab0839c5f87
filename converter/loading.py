"""From what the user names to a Program."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, TypeAlias

from paddleops.converter import fluid, formats
from paddleops.converter.program import Program
from paddleops.converter.ranks import with_free_ranks
from paddleops.converter.releases import as_saved_by
from paddleops.converter.ssa import to_ssa

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]
Params: TypeAlias = str | PathLike[str] | Mapping[str, Any] | None


def load(source: Source, params: Params = None) -> Program:
    saved = formats.read(source, params)
    return normalised(saved if isinstance(saved, Program) else fluid.translate(saved))


def normalised(program: Program) -> Program:
    """A reader's program, with nothing left that depends on its release or on reused names."""
    ops = tuple(as_saved_by(program.release, op) for op in program.ops)
    return with_free_ranks(to_ssa(replace(program, ops=ops)))
