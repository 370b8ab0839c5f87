"""Whether a program that was saved for one size works at another. Only running it can tell."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error, located, note, require
from paddleops.converter.program.ir import Feed, Program
from paddleops.converter.reference import Evaluation, evaluate
from paddleops.converter.validation.dataflow import Usage
from paddleops.converter.validation.inputs.sample import Sample
from paddleops.converter.validation.inputs.search import find_samples
from paddleops.converter.validation.inputs.sizes import require_room


class _Change(NamedTuple):
    feed: str
    axis: int
    old: int
    new: int  # for a size that is set free, twice the old one


def require_none_built_in(program: Program, saved_feeds: Sequence[Feed]) -> None:
    """Refuse the program's input shapes if it relies on the fixed sizes that they replace."""
    changes = [
        _Change(feed.name, axis, old, new if isinstance(new, int) else 2 * old)
        for feed, saved in zip(program.feeds, saved_feeds, strict=True)
        for axis, (new, old) in enumerate(zip(feed.shape, saved.shape, strict=True))
        if isinstance(old, int) and new != old
    ]
    if not changes:
        return
    as_saved = _fix_sizes(program, (change._replace(new=change.old) for change in changes))
    batches = [change for change in changes if change.axis == 0]
    groups = [group for group in (batches, [c for c in changes if c.axis]) if group]
    try:
        require(not Evaluation.registry.unsupported(program), "the reference lacks one of its ops")
        before = find_samples(as_saved, Usage(as_saved), count=1)[0]
        for group in groups:
            require_room(as_saved, _shapes_after(as_saved, before, group))
    except Error as error:
        note(f"it was not checked that the program works at other sizes: {error}")
        return
    for group in groups:
        sizes = ", ".join(f"{c.old} on axis {c.axis} of {c.feed!r}" for c in group)
        with located(f"the program has a size built in ({sizes}), and must be saved again"):
            after = evaluate(_fix_sizes(as_saved, group), _resize(before, group))
            for name, _ in program.fetches:
                _require_following(name, before.expected[name], after[name], group)


def _fix_sizes(program: Program, changes: Iterable[_Change]) -> Program:
    sizes = {(change.feed, change.axis): change.new for change in changes}
    feeds = [
        replace(f, shape=tuple(sizes.get((f.name, axis), dim) for axis, dim in enumerate(f.shape)))
        for f in program.feeds
    ]
    return replace(program, feeds=tuple(feeds))


def _shapes_after(
    program: Program, sample: Sample, changes: Sequence[_Change]
) -> list[tuple[int, ...]]:
    shapes = {feed.name: list(sample.feeds[feed.name].shape) for feed in program.feeds}
    for change in changes:
        shapes[change.feed][change.axis] = change.new
    return [tuple(shape) for shape in shapes.values()]


def _resize(sample: Sample, changes: Sequence[_Change]) -> dict[str, Array]:
    """The sample's inputs, repeated or cut to the new sizes."""
    feeds = dict(sample.feeds)
    for change in changes:
        feeds[change.feed] = np.take(
            feeds[change.feed], range(change.new), change.axis, mode="wrap"
        )
    return feeds


def _require_following(name: str, before: Array, after: Array, changes: Sequence[_Change]) -> None:
    """A program can run at a new size and still be wrong, by reshaping to the old one."""
    problem = f"the output {name!r} goes from {list(before.shape)} to {list(after.shape)}"
    if changes[0].axis == 0:
        # A batch may be on any axis that had its size, or be merged into the first.
        grown = [
            axis
            for axis, (a, b) in enumerate(zip(before.shape, after.shape, strict=False))
            if a != b
        ]
        require(all(axis == 0 or before.shape[axis] == changes[0].old for axis in grown), problem)
    else:
        picture = [change.old for change in changes]
        is_stuck = len(picture) > 1 and list(before.shape[-len(picture) :]) == picture
        require(not (is_stuck and before.shape == after.shape), problem)
