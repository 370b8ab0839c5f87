"""ONNX's Loop and If, from Python functions.

`loop` and `branch` take plain tensors. `repeat` and `choose` take a program's variables: tensors
with their LoD, tensor arrays, and variables that are not yet assigned.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import count
from typing import Any

from paddleops.converter.base.dtypes import BOOL, INT64, DType
from paddleops.converter.base.errors import RunError, require
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import Shape, constant, op
from paddleops.converter.graph.value import Dim, Node, Scope, Subgraph, Value
from paddleops.converter.program.ir import Unassigned
from paddleops.converter.toolkit.checks import fail_if
from paddleops.converter.toolkit.control import carried_types
from paddleops.converter.toolkit.control.carried_types import NewValue, Type
from paddleops.converter.toolkit.control.tensor_type import TensorType
from paddleops.converter.toolkit.control.variants import Variants
from paddleops.converter.toolkit.shapes import cast, reshape

Side = Callable[[], Sequence[Any]]


def loop(
    body: Callable[..., Sequence[Value]],
    state: Sequence[Value],
    *,
    trips: Dim | None = None,
    proceed: Callable[..., Value] | None = None,
) -> list[Value]:
    """Repeat `state = body(step, *state)`, `trips` times at most, while `proceed(*state)`.

    Results of the body beyond the state are stacked over the steps, and follow the final state.
    A size is kept only if the body keeps it. LoD is not carried.
    """

    def turn(step: Value, *carried: Value) -> list[Any]:
        results = _without_lod(body(step, *carried))
        return [proceed(*results[: len(state)]) if proceed else None, *results]

    return repeat(turn, _without_lod(state), proceed(*state) if proceed else True, trips=trips)


def branch(
    condition: Value | bool,
    then: Callable[[], Sequence[Value]],
    otherwise: Callable[[], Sequence[Value]],
) -> list[Value]:
    """The results of one of two functions; the other does not run. LoD is not carried."""
    return choose(condition, lambda: _without_lod(then()), lambda: _without_lod(otherwise()))


def repeat(
    body: Callable[..., Sequence[Any]],
    state: Sequence[Any],
    condition: Any = True,
    *,
    trips: Dim | None = None,
    names: Sequence[str] = (),
) -> list[Any]:
    """While the condition holds, `condition, *state = body(step, *state)`.

    The body may give None to leave the condition alone. Its further results are stacked.
    """
    go = as_condition(condition)
    names = names or ["a loop's variable"] * len(state)
    kinds = list(map(carried_types.type_of, state, names))
    while True:
        scope, inputs, again, results = _trace(body, kinds)
        updated = list(map(carried_types.type_of, results, names))
        wider = list(map(carried_types.join_types, kinds, updated, names))
        if wider == kinds:
            break
        kinds = wider

    stacked = results[len(state) :]
    is_one_type = not any(isinstance(x, Variants) for x in stacked)
    require(is_one_type, "an output changes its rank or its dtype between steps")
    outputs = (*_pack_all(results, kinds), *stacked)
    limit = None if trips is None else cast(trips, INT64)
    node = current().node(
        "Loop",
        [limit, go, *_pack_all(state, kinds)],
        {"body": Subgraph(scope, inputs, (again, *outputs))},
        output_count=len(outputs),
    )
    if trips is None and go.constant is not None and go.constant:
        kinds = list(map(_after_a_step, kinds, updated))
    new = _outputs_of(node)
    return [carried_types.unpack(kind, new) for kind in [*kinds, *map(_stack_of, stacked)]]


def _trace(
    body: Callable[..., Sequence[Any]], kinds: Sequence[Type]
) -> tuple[Scope, tuple[Value, ...], Value, list[Any]]:
    graph, inputs = current(), []

    def new(dtype: DType, dims: Shape | None, *, is_sequence: bool = False) -> Value:
        inputs.append(graph.input(dtype, dims, is_sequence=is_sequence))
        return inputs[-1]

    with graph.nested_scope() as scope:
        step, go = new(INT64, []), new(BOOL, [])
        again, *results = body(step, *[carried_types.unpack(kind, new) for kind in kinds])
        return scope, tuple(inputs), go if again is None else as_condition(again), results


def _after_a_step(carried: Type, updated: Type) -> Type:
    """A loop that is sure to run gives the body's sizes, whatever it starts from."""
    if isinstance(carried, TensorType) and isinstance(updated, TensorType):
        return replace(carried, dims=updated.dims)
    return carried


def _stack_of(x: Value) -> TensorType:
    # With no step taken, ONNX Runtime gives 0 for each size of a stack that is not a constant.
    sizes = [dim if isinstance(dim, int) else None for dim in x.dims or ()]
    return TensorType(x.dtype, None if x.dims is None else (None, *sizes))


def choose(condition: Any, then: Side, otherwise: Side, *, names: Sequence[str] = ()) -> list[Any]:
    """The results of one of two functions. One that is sure to fail does so only if it runs."""
    test = as_condition(condition)
    if test.constant is not None:
        return list(then() if test.constant else otherwise())
    (first_scope, first), (second_scope, second) = _try_trace(then), _try_trace(otherwise)
    if isinstance(first, RunError):
        if isinstance(second, RunError):
            raise first
        test, first = unless(test, test, first), [Unassigned()] * len(second)
    if isinstance(second, RunError):
        test, second = unless(test, ~test, second), [Unassigned()] * len(first)

    names = names or ["a branch's result"] * len(first)
    kinds = [
        Unassigned() if _is_same(a, b) else _join_sides(a, b, name)
        for a, b, name in zip(first, second, names, strict=True)
    ]
    sides = {
        "then_branch": Subgraph(first_scope, (), _pack_all(first, kinds)),
        "else_branch": Subgraph(second_scope, (), _pack_all(second, kinds)),
    }
    node = current().node("If", [test], sides, output_count=len(sides["then_branch"].outputs))
    new = _outputs_of(node)
    return [
        a if isinstance(kind, Unassigned) else carried_types.unpack(kind, new)
        for a, kind in zip(first, kinds, strict=True)
    ]


def _join_sides(a: Any, b: Any, name: str) -> Type:
    first, second = sorted([a, b], key=_likeness_to_number, reverse=True)
    return carried_types.join_types(
        carried_types.type_of(first, name), carried_types.type_of(second, name), name
    )


def _likeness_to_number(x: Any) -> tuple[bool, ...]:
    """The exporter saves a Python number as a constant of one element, in 64 bits."""
    if not isinstance(x, Value) or not TensorType.of(x).is_number:
        return ()
    return x.weight is not None, x.dtype.itemsize == 8


def _try_trace(side: Side) -> tuple[Scope, Sequence[Any] | RunError]:
    with current().nested_scope() as scope:
        try:
            return scope, side()
        except RunError as error:
            return scope, error


def unless(condition: Value, failed: Value, error: RunError) -> Value:
    """The condition, unless `failed` is set: then the run stops with the error."""
    return fail_if(condition, failed, error.in_model)


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (isinstance(a, Value) and a == b and a.lod == b.lod)


def as_condition(given: Any) -> Value:
    if isinstance(given, Variants):
        return reduce(op.Or, [is_held & as_condition(x) for is_held, x in given.options])
    return reshape(cast(constant(given), BOOL), [])


def _without_lod(values: Sequence[Value]) -> list[Value]:
    return [value.with_lod(()) for value in values]


def _pack_all(variables: Sequence[Any], kinds: Sequence[Type]) -> tuple[Value, ...]:
    return tuple(value for values in map(carried_types.pack, variables, kinds) for value in values)


def _outputs_of(node: Node) -> NewValue:
    indices = count()

    def new(dtype: DType, dims: Shape | None, *, is_sequence: bool = False) -> Value:
        return current().value(node, next(indices), dtype, dims, is_sequence=is_sequence)

    return new
