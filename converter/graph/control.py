"""ONNX's Loop and If, from Python functions."""

from collections.abc import Callable, Sequence
from typing import Any

from paddleops.converter.dtypes import BOOL, INT64
from paddleops.converter.errors import require
from paddleops.converter.graph.emit import constant
from paddleops.converter.graph.shapes import cast, reshape
from paddleops.converter.graph.state import current
from paddleops.converter.graph.value import Dim, Node, Subgraph, Value

Dims = list[Dim | None] | None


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
    graph = current()
    limit = None if trips is None else cast(trips, INT64)
    go = _as_condition(proceed(*state) if proceed else True)
    dims = [_dims(value) for value in state]
    while True:
        subgraph = _trace_body(body, proceed, state, dims)
        results = subgraph.outputs[1:]
        kept = [_common(old, _dims(new)) for old, new in zip(dims, results, strict=False)]
        if kept == dims:
            break
        dims = kept
    for old, new in zip(state, results, strict=False):
        require(old.dtype == new.dtype, f"a loop turns a {old.dtype} variable into {new.dtype}")
    # With no step taken, ONNX Runtime gives 0 for each size of a stack that is not a constant.
    dims += [
        None if x.dims is None else [None, *(d if isinstance(d, int) else None for d in x.dims)]
        for x in results[len(state) :]
    ]
    node = graph.node("Loop", [limit, go, *state], {"body": subgraph}, output_count=len(results))
    return _results(node, results, dims)


def _trace_body(
    body: Callable[..., Sequence[Value]],
    proceed: Callable[..., Value] | None,
    state: Sequence[Value],
    dims: Sequence[Dims],
) -> Subgraph:
    graph = current()
    with graph.nested_scope() as scope:
        step, go = graph.input(INT64, []), graph.input(BOOL, [])
        carried = [
            graph.input(value.dtype, sizes, is_sequence=value.is_sequence)
            for value, sizes in zip(state, dims, strict=True)
        ]
        results = list(body(step, *carried))
        again = _as_condition(proceed(*results[: len(state)])) if proceed else go
    return Subgraph(scope, (step, go, *carried), (again, *results))


def branch(
    condition: Value, then: Callable[[], Sequence[Value]], otherwise: Callable[[], Sequence[Value]]
) -> list[Value]:
    """The results of one of two functions; the other does not run. LoD is not carried."""
    condition = _as_condition(condition)
    if condition.constant is not None:
        return [value.with_lod(()) for value in (then() if condition.constant else otherwise())]
    graph, sides = current(), {}
    for name, function in (("then_branch", then), ("else_branch", otherwise)):
        with graph.nested_scope() as scope:
            sides[name] = Subgraph(scope, (), tuple(function()))
    first, second = (side.outputs for side in sides.values())
    for a, b in zip(first, second, strict=True):
        require(a.dtype == b.dtype, f"one branch gives {a.dtype}, and the other {b.dtype}")
    dims = [_common(_dims(a), _dims(b)) for a, b in zip(first, second, strict=True)]
    return _results(graph.node("If", [condition], sides, output_count=len(first)), first, dims)


def _as_condition(given: Any) -> Value:
    return reshape(cast(constant(given), BOOL), [])


def _dims(value: Value) -> Dims:
    return None if value.dims is None else list(value.dims)


def _common(first: Dims, second: Dims) -> Dims:
    if first is None or second is None or len(first) != len(second):
        return None
    return [a if a == b else None for a, b in zip(first, second, strict=True)]


def _results(node: Node, like: Sequence[Value], dims: Sequence[Dims]) -> list[Value]:
    return [
        current().value(node, index, value.dtype, sizes, is_sequence=value.is_sequence)
        for index, (value, sizes) in enumerate(zip(like, dims, strict=True))
    ]
