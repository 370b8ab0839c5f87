"""From what the user names to a Program."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path

from paddleops.converter import fluid, formats
from paddleops.converter.base import limits
from paddleops.converter.base.aliases import Params, Plugins, Source
from paddleops.converter.base.errors import located, only_refusals, require
from paddleops.converter.base.limits import require_at_most
from paddleops.converter.normalize import normalize
from paddleops.converter.program.ir import Feed, Op, Program, walk
from paddleops.converter.storage import archives

# What ONNX can hold: text that is not empty and has a UTF-8 form.
_NAME = re.compile(r"[^\0\ud800-\udfff]+")


@contextmanager
def open_program(
    source: Source, params: Params, plugins: Plugins, keep_ops: Sequence[str] | None = None
) -> Iterator[Program]:
    """`load`, for archives too. Weights are read lazily, so they stay unpacked inside the block."""
    with ExitStack() as cleanup:

        def unpack(path: Path) -> Path:
            return cleanup.enter_context(archives.unpack(path))

        yield load(source, params, plugins, keep_ops, unpack)


def load(
    source: Source,
    params: Params = None,
    plugins: Plugins = None,
    keep_ops: Sequence[str] | None = None,
    unpack: Callable[[Path], Path] = Path,
) -> Program:
    name = source if isinstance(source, str | PathLike) else "the program"
    with only_refusals(name, "it is not a well-formed model"):
        saved = formats.read(source, params, unpack)
        if plugins or keep_ops:
            from paddleops.converter.plugins import with_own_ops

            saved = with_own_ops(saved, plugins or (), keep_ops or ())
        program = saved if isinstance(saved, Program) else fluid.translate(saved)
        with located(program.source):
            _require_well_formed(program)
        return normalize(program)


def _require_well_formed(program: Program) -> None:
    require_at_most(sum(1 for _ in walk(program.ops)), limits.OPS, "ops")
    require_at_most(_depth(program.ops), limits.NESTING, "levels of nested blocks")
    names = Counter(feed.name for feed in program.feeds)
    for feed in program.feeds:
        with located(f"the feed {feed.name!r}"):
            require(names[feed.name] == 1, "it is declared twice")
            _require_well_formed_feed(feed)
    for name in (*names, *program.weights, *(name for name, _ in program.fetches)):
        require(_NAME.fullmatch(name), f"{name!r} is not a name")


def _require_well_formed_feed(feed: Feed) -> None:
    require_at_most(len(feed.shape), limits.RANK, "dimensions")
    require_at_most(feed.lod_level, limits.LOD_LEVELS, "LoD levels")
    require(feed.shape or not feed.lod_level, "a tensor with LoD needs a dimension for its rows")
    sizes = [dim for dim in feed.shape if isinstance(dim, int) and dim]
    require_at_most(math.prod(sizes), limits.ELEMENTS, "elements")


def _depth(ops: Sequence[Op]) -> int:
    return max((1 + _depth(block.ops) for op in ops for block in op.blocks), default=0)
