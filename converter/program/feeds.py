"""Tensors that a user hands over, checked against a declaration."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import INT64, Array, as_dtype
from paddleops.converter.base.errors import Error, located, require, suggestion
from paddleops.converter.program.ir import Feed, describe_tensor, lod_name


def require_known_names(given: Mapping[str, Any], feeds: tuple[Feed, ...]) -> None:
    """Refuse a misspelt name, and offsets for a level that a feed with LoD does not have.

    Paddle takes offsets for a feed without LoD, and so do we: no op can need them.
    """
    require(isinstance(given, Mapping), f"the inputs must be a dict, not {type(given).__name__}")
    by_name = {feed.name: feed for feed in feeds}
    offsets = {lod_name(feed.name, level) for feed in feeds for level in range(feed.lod_level)}
    for name in given:
        if name in by_name or name in offsets:
            continue
        base, _, level = str(name).rpartition(".lod")
        if base in by_name and level.isdigit():
            if not by_name[base].lod_level:
                continue
            raise Error(f"the model has no input {name!r}. {_levels_of(by_name[base])}")
        raise Error(
            f"the model has no input {name!r}.{suggestion(str(name), by_name)} "
            f"Its inputs are: {', '.join(by_name)}."
        )


def _levels_of(feed: Feed) -> str:
    names = ", ".join(repr(lod_name(feed.name, level)) for level in range(feed.lod_level))
    declared = describe_tensor(feed.dtype, feed.shape, feed.lod_level)
    return f"{feed.name!r} is {declared}, so its offsets are {names}."


def given_levels(given: Mapping[str, Any], feed: Feed) -> int:
    """How many levels there are from the innermost out to the outermost one that is given."""
    levels = (k for k in range(feed.lod_level) if lod_name(feed.name, k) in given)
    return feed.lod_level - min(levels, default=feed.lod_level)


def fed_array(given: Mapping[str, Any], feed: Feed) -> Array:
    declared = describe_tensor(feed.dtype, feed.shape)
    require(feed.name in given, f"the input {feed.name!r}, {declared}, is missing")
    with located(f"the input {feed.name!r}"):
        array = as_dtype(given[feed.name], feed.dtype)
        fits = array.ndim == len(feed.shape) and all(
            isinstance(dim, str) or dim == size
            for dim, size in zip(feed.shape, array.shape, strict=True)
        )
        require(fits, f"it has the shape {list(array.shape)}, and must be {declared}")
    return array


def fed_offsets(given: Mapping[str, Any], feed: Feed, rows: int) -> Iterator[Array]:
    """Each level's checked offsets, from the innermost level outwards."""
    total = rows
    for level in reversed(range(feed.lod_level)):
        name = lod_name(feed.name, level)
        require(name in given, f"the input {name!r}, which has {feed.name!r}'s offsets, is missing")
        with located(f"the input {name!r}"):
            offsets = as_dtype(given[name], INT64)
            is_vector = offsets.ndim == 1 and offsets.size > 0
            spans = is_vector and offsets[0] == 0 and offsets[-1] == total
            require(
                spans and (offsets[1:] >= offsets[:-1]).all(),
                f"offsets must start at 0, never decrease and end at {total}, but they are "
                f"{np.array2string(offsets, separator=', ', threshold=12)}",
            )
        yield offsets
        total = len(offsets) - 1
