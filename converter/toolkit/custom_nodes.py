"""Nodes of the domain `paddleops`, each with a model-local function of standard ops."""

from collections.abc import Callable, Sequence
from typing import Any

from paddleops.converter.base.dtypes import INT64, DType
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import Graph, current
from paddleops.converter.graph.emit import Shape, constant, with_shape
from paddleops.converter.graph.value import Subgraph, Value
from paddleops.converter.toolkit.checks import fail_if
from paddleops.custom_ops.signatures import DOMAIN, SIGNATURES, Signature

FunctionBody = Callable[..., Value | tuple[Value, ...]]


def custom_op(
    name: str, body: FunctionBody, dtype: DType, inputs: Sequence[Any], *shapes: Shape
) -> list[Value]:
    """The results of the named node, whose standard form is `body`; one shape for each result.

    A target without custom nodes gets the body itself.
    """
    graph, signature = current(), SIGNATURES[name]
    require(
        dtype.name in signature.dtypes,
        f"it works on {' and '.join(signature.dtypes)}, not on {dtype}",
    )
    operands = []
    for given, (slot, port) in zip(inputs, signature.inputs.items(), strict=True):
        wanted = port.dtype_for(dtype)
        if isinstance(given, Value) and port.dtype is None:
            require(
                given.dtype == wanted, f"{slot} must have the dtype {wanted}, not {given.dtype}"
            )
        operands.append(constant(given, wanted))
    if not graph.target.custom_nodes:
        inlined = (result.with_lod(()) for result in _as_tuple(body(*operands)))
        return list(map(with_shape, inlined, shapes))

    node_name = signature.node_name(name, dtype)
    if node_name not in graph.functions:
        graph.functions[node_name] = _trace(body, signature, dtype)
    node = graph.node(node_name, operands, {}, output_count=len(shapes) + 1, domain=DOMAIN)
    status = graph.value(node, len(shapes), INT64, [])
    message = f"the custom op {node_name} failed: see the log of `paddleops`"
    results = []
    for index, (port, shape) in enumerate(zip(signature.outputs.values(), shapes, strict=True)):
        # Sizes are measured after the check: those of a failed op are made up.
        unchecked = graph.value(node, index, port.dtype_for(dtype), None)
        results.append(with_shape(fail_if(unchecked, status, message), shape))
    return results


def _trace(body: FunctionBody, signature: Signature, dtype: DType) -> Subgraph:
    with Graph(current().target, origin=current().origin).building() as graph:
        ports = signature.inputs.values()
        inputs = tuple(graph.input(port.dtype_for(dtype), [None] * port.rank) for port in ports)
        return Subgraph(graph.main, inputs, (*_as_tuple(body(*inputs)), constant(0)))


def _as_tuple(results: Value | tuple[Value, ...]) -> tuple[Value, ...]:
    return results if isinstance(results, tuple) else (results,)
