"""From what the user names to a Program."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, TypeAlias

from paddleops.converter import fluid, formats, limits
from paddleops.converter.errors import located, printable, refusing
from paddleops.converter.limits import require_at_most
from paddleops.converter.program import Op, Program, walk
from paddleops.converter.ranks import with_free_ranks
from paddleops.converter.releases import as_saved_by
from paddleops.converter.ssa import to_ssa

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]
Params: TypeAlias = str | PathLike[str] | Mapping[str, Any] | None
Plugins: TypeAlias = Sequence[str | PathLike[str]] | None


def load(
    source: Source,
    params: Params = None,
    plugins: Plugins = None,
    keep_ops: Sequence[str] | None = None,
) -> Program:
    name = printable(os.fspath(source)) if isinstance(source, str | PathLike) else "the program"
    try:
        with refusing(f"{name}: it is not a well-formed model"):
            saved = formats.read(source, params)
            if plugins or keep_ops:
                from paddleops.converter.plugins import with_own_ops

                saved = with_own_ops(saved, plugins or (), keep_ops or ())
            program = saved if isinstance(saved, Program) else fluid.translate(saved)
            with located(program.source):
                _require_within_limits(program)
            return normalised(program)
    except (MemoryError, OSError):
        with located(name):
            raise


def _require_within_limits(program: Program) -> None:
    require_at_most(sum(1 for _ in walk(program.ops)), limits.OPS, "ops")
    require_at_most(_depth(program.ops), limits.NESTING, "levels of nested blocks")
    for feed in program.feeds:
        with located(f"the feed {feed.name!r}"):
            require_at_most(len(feed.shape), limits.RANK, "dimensions")
            require_at_most(feed.lod_level, limits.LOD_LEVELS, "LoD levels")
            sizes = [dim for dim in feed.shape if isinstance(dim, int) and dim]
            require_at_most(math.prod(sizes), limits.ELEMENTS, "elements")


def _depth(ops: Sequence[Op]) -> int:
    return max((1 + _depth(block.ops) for op in ops for block in op.blocks), default=0)


def normalised(program: Program) -> Program:
    """A reader's program, with nothing left that depends on its release or on reused names."""
    ops = tuple(as_saved_by(program.release, op) for op in program.ops)
    return with_free_ranks(to_ssa(replace(program, ops=ops)))
