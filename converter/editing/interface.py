"""Other shapes and names for a program's inputs and outputs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from paddleops.converter.base.errors import require, suggestion
from paddleops.converter.program.ir import Feed, Program, describe_tensor, lod_name


def set_input_shapes(program: Program, shapes: Mapping[str, Sequence[int | str]]) -> Program:
    _require_among(shapes, [feed.name for feed in program.feeds], "input")
    feeds = [_with_shape(f, shapes[f.name]) if f.name in shapes else f for f in program.feeds]
    return replace(program, feeds=tuple(feeds))


def _with_shape(feed: Feed, shape: Sequence[int | str]) -> Feed:
    require(
        len(shape) == len(feed.shape),
        f"the shape {list(shape)} has rank {len(shape)}, and the input {feed.name!r} has rank "
        f"{len(feed.shape)}: {describe_tensor(feed.dtype, feed.shape)}",
    )
    return replace(feed, shape=Feed.declared(feed.name, feed.dtype, shape).shape)


def rename(program: Program, new_names: Mapping[str, str]) -> Program:
    if not new_names:
        return program
    names = list(
        dict.fromkeys([*(f.name for f in program.feeds), *(n for n, _ in program.fetches)])
    )
    _require_among(new_names, names, "input or output")
    feeds = [
        replace(f, name=new_names.get(f.name, f.name), stands_for=f.var) for f in program.feeds
    ]
    offsets = [lod_name(feed.name, level) for feed in feeds for level in range(feed.lod_level)]
    for name, count in Counter([*(new_names.get(name, name) for name in names), *offsets]).items():
        require(count == 1, f"the new names collide: {count} inputs or outputs would be {name!r}")
    fetches = [(new_names.get(name, name), var) for name, var in program.fetches]
    return replace(program, feeds=tuple(feeds), fetches=tuple(fetches))


def _require_among(given: Iterable[str], names: Sequence[str], kind: str) -> None:
    for name in given:
        advice = suggestion(name, names) or f" It has: {', '.join(names)}."
        require(name in names, f"the model has no {kind} {name!r}.{advice}")
