"""Branches and loops."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.program.interpreter import Body
from paddleops.converter.program.ir import Unassigned
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged


@computes("if")
def if_else(cond: bool, *, blocks: Sequence[Body]) -> tuple[Any, ...]:
    then, otherwise = blocks
    return tuple(then() if cond else otherwise())


@computes("while")
def while_loop(cond: Ragged, state: Sequence[Any], *, blocks: Sequence[Body]) -> tuple[Any, ...]:
    (body,) = blocks
    while cond.data.item():
        cond, *state = body(*state)
    return tuple(state)


@computes("recurrent")
def recurrent(
    inputs: Sequence[Array],
    initial_states: Sequence[Ragged] = (),
    *,
    reverse: bool = False,
    blocks: Sequence[Body],
) -> list[Array]:
    (body,) = blocks
    require(len({len(x) for x in inputs}) == 1, "its inputs differ in length")
    require(len(inputs[0]), "its inputs have no steps")
    order = slice(None, None, -1 if reverse else 1)
    states, outputs = initial_states, []
    for step in zip(*(x[order] for x in inputs), strict=True):
        results = body(*(Ragged(np.asarray(x)) for x in step), *states)
        states = results[: len(states)]
        outputs.append([result.data for result in results[len(states) :]])
    return [np.stack(steps) for steps in zip(*outputs[order], strict=True)]


@computes("pylayer")
def pylayer(*, blocks: Sequence[Body]) -> tuple[Any, ...]:
    (forward,) = blocks
    return tuple(forward())


@computes("select_input")
def select_input(mask: int, x: Sequence[Any]) -> Any:
    require(0 <= mask < len(x), f"the mask is out of range: {mask}")
    return x[mask]


@computes("mask_selects")
def mask_selects(mask: int, *, position: int) -> Array:
    return np.array(mask == position)


@computes("none_is_empty")
def none_is_empty(x: Sequence[Ragged | Unassigned] = ()) -> Array:
    return np.array(all(isinstance(item, Ragged) and item.data.size > 0 for item in x))


@computes("unassigned")
def unassigned() -> Unassigned:
    return Unassigned()


@computes("assert")
def assert_(
    cond: Array | None = None,
    data: Sequence[Array] = (),
    *,
    summarize: int = -1,
    passed: Array | None = None,
) -> Array:
    require(cond is None or cond.item(), "the condition is false")
    return np.array(True)


@computes("after_assertions", keeps_lod="x")
def after_assertions(x: Array, passed: Array) -> Array:
    return x
