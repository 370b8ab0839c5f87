"""Sizes that may mend an op whose two operands do not fit, as a cache and its new rows may not."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from paddleops.converter.program.ir import Feed
from paddleops.converter.validation.inputs.plan import Plan

Shape = tuple[int, ...]


def repair_sizes(
    plan: Plan, feeds: Sequence[Feed], shapes: Sequence[Shape], free_axis: int | None
) -> Iterator[Plan]:
    """`shapes` are the operands', which need not agree on `free_axis`."""
    for ours, theirs in permutations(shapes[:2], 2):
        if len(ours) != len(theirs) or not ours:
            continue
        free = None if free_axis is None else free_axis % len(ours) - len(ours)
        axes = [a for a in range(-len(ours), 0) if ours[a] != theirs[a] and a != free]
        for feed in feeds:
            yield from _scale(plan, feed, {a: (ours[a], theirs[a]) for a in axes})
        if len(axes) == 1:
            yield from _shift(plan, feeds, theirs[axes[0]] - ours[axes[0]])


def _scale(plan: Plan, feed: Feed, misfits: dict[int, tuple[int, int]]) -> Iterator[Plan]:
    """Take the operand for a part of the feed, with the same last axes."""
    sizes = {}
    for axis, (size, wanted) in misfits.items():
        dim = feed.shape[axis] if -axis <= len(feed.shape) else None
        if not isinstance(dim, str) or not size or plan.size(dim) % size:
            return
        sizes[dim] = plan.size(dim) // size * wanted
    if sizes and all(sizes.values()):
        yield replace(plan, choices={**plan.choices, **sizes})


def _shift(plan: Plan, feeds: Sequence[Feed], shortfall: int) -> Iterator[Plan]:
    """Take the size for a sum, of which one dimension is a term."""
    for dim in (dim for feed in feeds for dim in feed.shape if isinstance(dim, str)):
        if (size := plan.size(dim) + shortfall) > 0:
            yield replace(plan, choices={**plan.choices, dim: size})
