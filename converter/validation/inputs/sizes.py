"""The sizes of made-up inputs: those that the user gives, and the most that can be run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from paddleops.converter.base.errors import require
from paddleops.converter.editing.interface import set_input_shapes
from paddleops.converter.editing.variables import inferred_types
from paddleops.converter.program.ir import Feed, Program, Var, describe_tensor

Shapes = Mapping[str, Sequence[int | str]]

_MOST_INPUT_ELEMENTS = 1 << 26
# The reference keeps every tensor of a run. Their sum is worked out only for large inputs.
_MOST_BYTES = 8 << 30
_LARGE_INPUT_ELEMENTS = 1 << 21


def with_sizes(program: Program, shapes: Shapes) -> Program:
    """The program with the given sizes fixed. A size that is fixed already must not change."""
    feeds = []
    for feed, given in zip(program.feeds, set_input_shapes(program, shapes).feeds, strict=True):
        pairs = list(zip(feed.shape, given.shape, strict=True))
        require(
            all(isinstance(a, str) or isinstance(b, str) or a == b for a, b in pairs),
            f"--input-shape: the model takes only {describe_tensor(feed.dtype, feed.shape)} for "
            f"{feed.name!r}. Convert it with that --input-shape too, or leave MODEL out.",
        )
        feeds.append(replace(feed, shape=tuple(b if isinstance(b, int) else a for a, b in pairs)))
    return replace(program, feeds=tuple(feeds))


def with_sizes_redeclared(program: Program, shapes: Shapes) -> Program:
    """The program with given sizes in place of its fixed ones. Dynamic sizes stay dynamic."""
    feeds = []
    for feed, given in zip(program.feeds, set_input_shapes(program, shapes).feeds, strict=True):
        pairs = zip(feed.shape, given.shape, strict=True)
        shape = tuple(b if isinstance(a, int) and isinstance(b, int) else a for a, b in pairs)
        feeds.append(replace(feed, shape=shape))
    return replace(program, feeds=tuple(feeds))


def require_room(program: Program, shapes: Sequence[tuple[int, ...]]) -> None:
    """Refuse to run the program on inputs of these shapes, if that could exhaust the machine."""
    feeds = [replace(feed, shape=s) for feed, s in zip(program.feeds, shapes, strict=True)]
    elements = sum(map(_elements, feeds))
    if elements <= _LARGE_INPUT_ELEMENTS:
        return
    largest = max(feeds, key=_elements)
    require(
        elements <= _MOST_INPUT_ELEMENTS
        and _bytes_of_a_run(replace(program, feeds=tuple(feeds))) <= _MOST_BYTES,
        f"the input {largest.name!r}, {describe_tensor(largest.dtype, largest.shape)}, is too "
        "large to make up and run. Give smaller sizes, with --input-shape NAME=SIZES.",
    )


def _bytes_of_a_run(program: Program) -> int:
    weights = set(map(Var, program.weights))
    tensors = [x for var, x in inferred_types(program).items() if var not in weights]
    return sum(_elements(x) * x.dtype.itemsize for x in tensors)


def _elements(feed: Feed) -> int:
    """An unknown or an empty axis counts as 1."""
    return math.prod(max(size, 1) for size in feed.shape if isinstance(size, int))
