"""Branches and loops."""

from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

from paddleops.converter.base.dtypes import BOOL, INT64
from paddleops.converter.base.errors import Error, RunError, require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.program.interpreter import Body
from paddleops.converter.program.ir import Unassigned, Var
from paddleops.converter.toolkit import (
    Dim,
    Value,
    cast,
    constant,
    fail_if,
    op,
    product,
    require_equal,
    with_shape,
)
from paddleops.converter.toolkit.control.flow import as_condition, choose, repeat, unless
from paddleops.converter.toolkit.control.variants import Variant, Variants
from paddleops.converter.toolkit.sorting import flip_rows

# A loop is first traced with the sizes of its first step, which a branch that only later steps take
# may not fit. So the refusals of its branches are kept here, and count only in the last trace.
_DOUBTS: ContextVar[list[Error] | None] = ContextVar("doubts", default=None)
_MOST_UNROLLED = 8


@lowers("if")
def if_else(cond: Value, *, blocks: Sequence[Body]) -> tuple[Any, ...]:
    then, otherwise = blocks
    sides = partial(_side, then), partial(_side, otherwise)
    return tuple(choose(cond, *sides, names=_names(then, then.block.results)))


def _side(body: Body) -> list[Any]:
    try:
        return body()
    except Error as error:
        doubts = _DOUBTS.get()
        if doubts is None or isinstance(error, RunError):
            raise
        doubts.append(error)
        raise RunError(str(error)) from error


@lowers("while")
def while_loop(cond: Any, state: Sequence[Any], *, blocks: Sequence[Body]) -> tuple[Any, ...]:
    (body,) = blocks
    go = as_condition(cond)
    if go.constant is not None and not go.constant:
        return tuple(state)
    if not current().target.varying_sizes and (results := _unrolled(body, state, go)) is not None:
        return results
    try:
        return tuple(map(partial(_flag_unassigned, go), state, _repeated(body, state, go)))
    except RunError as error:
        if go.constant is not None:
            raise
        # The first step is sure to fail, so only a run that takes none has results.
        return tuple(repeat(lambda step, *carried: [False, *carried], state, unless(go, go, error)))


def _unrolled(body: Body, state: Sequence[Any], go: Value) -> tuple[Any, ...] | None:
    """The final state, if the loop is known to end in a few steps, as over a fixed batch."""
    for _ in range(_MOST_UNROLLED):
        if go.constant is None:
            break
        again, *state = body(*state)
        go = as_condition(again)
        if go.constant is not None and not go.constant:
            return tuple(state)
    return None


def _flag_unassigned(go: Value, start: Any, result: Any) -> Any:
    """A variable that the loop first binds is still unassigned if the loop takes no step."""
    if isinstance(start, Unassigned) and isinstance(result, Value) and go.constant is None:
        return Variants((Variant(go, result),))
    return result


def _repeated(body: Body, state: Sequence[Any], go: Value) -> tuple[Any, ...]:
    doubts: list[Error] = []

    def trace(step: Value, *carried: Any) -> list[Any]:
        doubts.clear()
        return body(*carried)

    token = _DOUBTS.set(doubts)
    try:
        return tuple(repeat(trace, state, go, names=_names(body, body.block.params)))
    finally:
        _DOUBTS.reset(token)
        if doubts:
            raise doubts[0]


@lowers("recurrent")
def recurrent(
    inputs: Sequence[Value],
    initial_states: Sequence[Value] = (),
    *,
    reverse: bool = False,
    blocks: Sequence[Body],
) -> list[Value]:
    """The body takes a step of each input and the states, and gives the states and its outputs."""
    (body,) = blocks
    require(inputs, "it needs an input to step through")
    first, steps = inputs[0], inputs[0].shape[0]
    for x in inputs[1:]:
        first = require_equal(first, steps, x.shape[0], "its inputs differ in length")

    def turn(step: Value, *states: Value) -> list[Any]:
        time = steps - 1 - step if reverse else step
        return [None, *body(*(op.Gather(x, time) for x in [first, *inputs[1:]]), *states)]

    names = _names(body, body.block.params[len(inputs) :])
    stacks = repeat(turn, initial_states, trips=steps, names=names)[len(initial_states) :]
    stacks = [with_shape(stack, [steps, *stack.shape[1:]]) for stack in stacks]
    return list(map(flip_rows, stacks)) if reverse else stacks


@lowers("pylayer")
def pylayer(*, blocks: Sequence[Body]) -> tuple[Any, ...]:
    """A layer with a gradient of its own. The readers keep only its forward block."""
    (forward,) = blocks
    return tuple(forward())


@lowers("select_input")
def select_input(mask: Dim, x: Sequence[Any]) -> Any:
    index = cast(mask, INT64)
    index = fail_if(
        index, (index < 0) | (index >= len(x)), "select_input: the mask is out of range"
    )

    def from_position(position: int) -> list[Any]:
        if position == len(x) - 1:
            return [x[position]]
        is_chosen = op.Equal(index, position)
        return choose(is_chosen, lambda: [x[position]], partial(from_position, position + 1))

    return from_position(0)[0]


@lowers("mask_selects", internal=True)
def mask_selects(mask: Dim, *, position: int) -> Value:
    return op.Equal(cast(mask, INT64), position)


@lowers("none_is_empty", internal=True)
def none_is_empty(x: Sequence[Value | Unassigned] = ()) -> Value:
    result = constant(True)
    for item in x:
        size = 0 if isinstance(item, Unassigned) else product(item.shape)
        result &= cast(size, BOOL)
    return result


@lowers("unassigned", internal=True)
def unassigned() -> Unassigned:
    return Unassigned()


@lowers("assert")
def assert_(
    cond: Value | None = None,
    data: Sequence[Value] = (),
    *,
    summarize: int = -1,
    passed: Value | None = None,
) -> Value:
    """True, once the condition holds. Paddle prints `data` if it does not, which ONNX cannot."""
    passed = constant(True) if passed is None else passed
    if cond is None:
        return passed
    return fail_if(passed, ~as_condition(cond), "the condition is false")


@lowers("after_assertions", keeps_lod="x", internal=True)
def after_assertions(x: Value, passed: Value) -> Value:
    return fail_if(x, ~passed, "the condition is false")


def _names(body: Body, variables: Sequence[Var]) -> list[str]:
    return [f"{var.name!r} in {body.origin}" for var in variables]
