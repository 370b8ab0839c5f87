"""Lowerings to nodes that only a plugin can run: ours in Python, or a runtime's own."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_origin

import numpy as np
import onnx
from onnx import helper

from paddleops.converter.base.dtypes import INT64, DType
from paddleops.converter.base.errors import Error, require
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import Shape
from paddleops.converter.graph.value import INPUT, REFUSAL, Node
from paddleops.converter.plugins.loading import PluginOp, with_annotations
from paddleops.converter.program.binding import is_inert, parameters_of
from paddleops.converter.program.ir import DeclaredType, Op, Var
from paddleops.converter.toolkit import Value, constant, fail_if, with_shape
from paddleops.custom_ops.plugin_ops import PluginNode

# Paddle2ONNX's, so that the runtime plugins written for its files go on working.
_KEPT_DOMAIN = "Paddle"


def kept(op: Op, node_type: str, declared_type: DeclaredType) -> Callable[..., Any]:
    def lower(operands: Sequence[Value | None]) -> tuple[list[Value], ...]:
        attributes = {
            name: _attribute(name, value)
            for name, value in op.kwargs.items()
            if value is not None and not is_inert(name)
        }
        node = _node(_KEPT_DOMAIN, node_type, operands, attributes, len(op.writes))
        types = [_declared(var, declared_type) for var in op.writes]
        results = [current().value(node, index, *kind) for index, kind in enumerate(types)]
        return _grouped(op, results)

    return lower


def python_op(op: Op, plugin: PluginOp, declared_type: DeclaredType) -> Callable[..., Any]:
    """A lowering, with the NumPy function's parameters, to a node that calls that function."""
    function = plugin.numpy
    assert function is not None

    def lower(**arguments: Any) -> tuple[list[Value], ...]:
        if plugin.like:
            model = arguments.get(plugin.like)
            if not isinstance(model, Value):
                raise Error(f"like={plugin.like!r} must name one tensor that the op has")
            types: list[tuple[DType, Shape]] = [(model.dtype, model.shape)] * len(op.writes)
        else:
            types = [_declared(var, declared_type) for var in op.writes]
        operands, call = _call(arguments, parameters_of(function))
        shapes = [[size if isinstance(size, int) else None for size in dims] for _, dims in types]
        call |= {"like": plugin.like, "counts": list(map(len, op.results)), "shapes": shapes}
        kind = PluginNode(
            plugin.file.stem,
            plugin.type,
            tuple(x.dtype.name for x in operands),
            tuple((dtype.name, len(dims)) for dtype, dims in types),
        )
        return _grouped(op, _results(kind, [_as_text(call), *operands], types))

    return with_annotations(lower, function, _on_values)


def _on_values(parameter: inspect.Parameter) -> Any:
    if parameter.kind is parameter.KEYWORD_ONLY:
        return parameter.annotation
    return Sequence[Value] if get_origin(parameter.annotation) is Sequence else Value | None


def _call(
    arguments: Mapping[str, Any], parameters: Mapping[str, inspect.Parameter]
) -> tuple[list[Value], dict[str, Any]]:
    """A node's operands, and how they and the attributes make up the function's arguments."""
    operands: list[Value] = []
    places: dict[str, int | list[int]] = {}
    attributes = {}
    for name, given in arguments.items():
        if given is None or parameters[name].kind is inspect.Parameter.KEYWORD_ONLY:
            attributes[name] = given
        elif isinstance(given, Value):
            places[name] = len(operands)
            operands.append(given)
        else:
            places[name] = list(range(len(operands), len(operands) + len(given)))
            operands += given
    return operands, {"operands": places, "attributes": attributes}


def _as_text(call: Mapping[str, Any]) -> Value:
    def refuse(value: Any) -> None:
        raise Error(f"a Python custom op's attributes are numbers, text and lists, not {value}")

    return constant(np.frombuffer(json.dumps(call, default=refuse).encode(), np.uint8))


def _results(
    kind: PluginNode, operands: Sequence[Value], types: Sequence[tuple[DType, Shape]]
) -> list[Value]:
    graph = current()
    require(
        graph.target.custom_nodes,
        "--portable needs a lowering, and its plugin has only NumPy for it",
    )
    node = _node(kind.domain, kind.op_type, operands, {}, len(types) + 1)
    status = graph.value(node, len(types), INT64, [])
    message = f"the plugin's op {kind.op_type} failed: see the log of `paddleops`"
    return [
        with_shape(fail_if(graph.value(node, index, dtype, None), status, message), shape)
        for index, (dtype, shape) in enumerate(types)
    ]


def _node(
    domain: str,
    op_type: str,
    operands: Sequence[Value | None],
    attributes: Mapping[str, Any],
    output_count: int,
) -> Node:
    # Rewrites, ours and other tools', know a node by its type alone.
    is_taken = onnx.defs.has(op_type) or op_type in (INPUT, REFUSAL)
    require(not is_taken, f"its node cannot be called {op_type}, as a standard operator is")
    return current().node(
        op_type, operands, attributes, output_count=output_count, domain=domain, opset=1
    )


def _declared(var: Var, declared_type: DeclaredType) -> tuple[DType, Shape]:
    declared = declared_type(var.name)
    if declared is None:
        raise Error(
            f"the type of its result {var.name!r} is not declared. "
            'In a program.json, give it a dtype and a shape under "vars".'
        )
    return declared.dtype, [size if isinstance(size, int) else None for size in declared.shape]


def _grouped(op: Op, values: Sequence[Value]) -> tuple[list[Value], ...]:
    remaining = iter(values)
    return tuple([next(remaining) for _ in targets] for targets in op.results)


def _attribute(name: str, value: Any) -> onnx.AttributeProto:
    try:
        is_empty = isinstance(value, list | tuple) and not value
        kind = onnx.AttributeProto.INTS if is_empty else None
        return helper.make_attribute(name, value, attr_type=kind)
    except (TypeError, ValueError) as error:
        raise Error(f"ONNX has no form for the attribute {name!r} = {value!r:.60}") from error
