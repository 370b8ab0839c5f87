"""From what the user names to a Program."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, TypeAlias

from paddleops.converter import fluid, formats, limits
from paddleops.converter.assertions import with_live_assertions
from paddleops.converter.errors import located, only_refusals, require
from paddleops.converter.limits import require_at_most
from paddleops.converter.program import Feed, Op, Program, walk
from paddleops.converter.ranks import with_free_ranks
from paddleops.converter.releases import as_saved_by
from paddleops.converter.ssa import to_ssa

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]
Params: TypeAlias = str | PathLike[str] | Mapping[str, Any] | None
Plugins: TypeAlias = Sequence[str | PathLike[str]] | None

# What ONNX can hold: text that is not empty and has a UTF-8 form.
_NAME = re.compile(r"[^\0\ud800-\udfff]+")


def load(
    source: Source,
    params: Params = None,
    plugins: Plugins = None,
    keep_ops: Sequence[str] | None = None,
) -> Program:
    name = source if isinstance(source, str | PathLike) else "the program"
    with only_refusals(name, "it is not a well-formed model"):
        saved = formats.read(source, params)
        if plugins or keep_ops:
            from paddleops.converter.plugins import with_own_ops

            saved = with_own_ops(saved, plugins or (), keep_ops or ())
        program = saved if isinstance(saved, Program) else fluid.translate(saved)
        with located(program.source):
            _require_sound(program)
        return normalised(program)


def _require_sound(program: Program) -> None:
    require_at_most(sum(1 for _ in walk(program.ops)), limits.OPS, "ops")
    require_at_most(_depth(program.ops), limits.NESTING, "levels of nested blocks")
    names = Counter(feed.name for feed in program.feeds)
    for feed in program.feeds:
        with located(f"the feed {feed.name!r}"):
            require(names[feed.name] == 1, "it is declared twice")
            _require_sound_feed(feed)
    for name in (*names, *program.weights, *(name for name, _ in program.fetches)):
        require(_NAME.fullmatch(name), f"{name!r} is not a name")


def _require_sound_feed(feed: Feed) -> None:
    require_at_most(len(feed.shape), limits.RANK, "dimensions")
    require_at_most(feed.lod_level, limits.LOD_LEVELS, "LoD levels")
    require(feed.shape or not feed.lod_level, "a tensor with LoD needs a dimension for its rows")
    sizes = [dim for dim in feed.shape if isinstance(dim, int) and dim]
    require_at_most(math.prod(sizes), limits.ELEMENTS, "elements")


def _depth(ops: Sequence[Op]) -> int:
    return max((1 + _depth(block.ops) for op in ops for block in op.blocks), default=0)


def normalised(program: Program) -> Program:
    """A reader's program, with nothing left that depends on its release or on reused names."""
    ops = tuple(as_saved_by(program.release, op) for op in program.ops)
    return with_free_ranks(to_ssa(with_live_assertions(replace(program, ops=ops))))
