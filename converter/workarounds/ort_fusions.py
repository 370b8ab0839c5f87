"""ONNX Runtime fuses some runs of nodes without checking all that the fusion assumes.

Where it would be wrong, the same result is written in a form that it does not match.
"""

from collections.abc import Sequence
from typing import Any

from paddleops.converter.base.dtypes import FLOAT64
from paddleops.converter.graph.builder import FIRST_WITH_ALLOWZERO, current
from paddleops.converter.graph.emit import emit, op, stands_in_for
from paddleops.converter.graph.inference import infer, schema_of
from paddleops.converter.graph.target import OPSET
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import reshape, squeeze, unsqueeze

_MIXED = {"float16", "float32"}


@stands_in_for("Div")
def _reciprocal(_: str, inputs: list[Any], *__: Any) -> list[Value] | None:
    """`1 / y * z` becomes `z / y`: for integers too, without the axes of the 1, and leaving z's
    own node free to be fused away.
    """
    x, y = inputs
    return [op.Neg(op.Div(op.Neg(x), y))] if _is_number(x, 1) and x.dtype.kind != "u" else None


@stands_in_for("Div")
def _near_normalisation(_: str, inputs: list[Any], *__: Any) -> list[Value] | None:
    """Nodes of the right types become a LayerNormalization, whatever their operands."""
    x, y = inputs
    if _mean_power_under(x):
        return [op.Div(op.Abs(x), y)]
    if (mean := _mean_power_under(y)) and not _is_variance(mean, y):
        return [op.Div(x, op.Abs(y))]
    return None


def _mean_power_under(root: Value) -> Node | None:
    """The ReduceMean of `Sqrt(ReduceMean(Pow(...)) + epsilon)`."""
    total = _source(root.node, "Add") if root.node.op_type == "Sqrt" else None
    mean = total and _source(total, "ReduceMean")
    return mean if mean and _source(mean, "Pow") else None


def _is_variance(mean: Node, root: Value) -> bool:
    power = _source(mean, "Pow")
    assert power is not None
    base, exponent = power.inputs
    if base is None or base.dims is None or root.dims is None or root.rank != base.rank:
        return False
    while base is not None and base.node.op_type == "Cast":
        if _has_foreign_cast(base):
            return False
        base = base.node.inputs[0]
    means = [mean]
    if base is not None and base.node.op_type == "Sub":
        left, right = base.node.inputs
        if centre := _source(base.node, "ReduceMean"):
            is_centred = right is not None and right.node is centre and centre.inputs[0] == left
            if not is_centred or _has_foreign_cast(left):
                return False
            means.append(centre)
    return _is_number(exponent, 2) and all(node.attributes.get("keepdims", 1) for node in means)


def _has_foreign_cast(x: Value | None) -> bool:
    """The fusion swallows a Cast, though its kernels mix only float16 and float32."""
    source = x.node.inputs[0] if x is not None and x.node.op_type == "Cast" else None
    return x is not None and source is not None and {x.dtype.name, source.dtype.name} != _MIXED


def _source(node: Node, op_type: str) -> Node | None:
    """The first node of that type that gives it an operand."""
    operands = (x.node for x in node.inputs if x is not None)
    return next((source for source in operands if source.op_type == op_type), None)


def _is_number(x: Value | None, number: int) -> bool:
    weight = None if x is None else x.weight
    return bool(weight and weight.size == 1 and weight.read().item() == number)


@stands_in_for("Reshape", "Squeeze", "Unsqueeze")
def _apart_from_a_computed_reshape(
    op_type: str, inputs: list[Any], attributes: dict[str, Any], count: int
) -> Sequence[Value] | None:
    """A Reshape is fused with the next step if that has a fixed shape, and its own target dropped.

    Where the target is computed, 1.23 then fails to load, and 1.32 loses any check that led to it.
    """
    x = inputs[0]
    if not _is_fusible_computed_reshape(x):
        return None
    (result,) = infer(schema_of(op_type, OPSET), inputs, attributes, count)
    sizes = [dim for dim in result.dims or () if isinstance(dim, int)]
    return [reshape(_flat(x), sizes)] if sizes == result.dims else None


def _is_fusible_computed_reshape(x: Value) -> bool:
    if x.node.op_type != "Reshape" or _operand(x, 1).weight:
        return False
    return not x.node.attributes.get("allowzero") or current().opset < FIRST_WITH_ALLOWZERO


@stands_in_for("MatMul")
def _vectors_as_matrices(_: str, inputs: list[Any], *__: Any) -> list[Value] | None:
    """A vector is misread once a Transpose of the other operand is fused into the product."""
    left, right = inputs
    if right.dims is not None and right.rank == 1:
        return [squeeze(left @ unsqueeze(right, 1), -1)]
    if left.dims is not None and left.rank == 1:
        return [squeeze(unsqueeze(left, 0) @ right, -2)]
    return None


@stands_in_for("MatMul")
def _apart_from_a_transpose(
    op_type: str, inputs: list[Any], attributes: dict[str, Any], count: int
) -> Sequence[Value] | None:
    """1.23 makes a FusedMatMul of the two, for which it has no float64 kernel."""
    is_ranked = all(x.dims is not None for x in inputs)
    if inputs[0].dtype != FLOAT64 or not is_ranked or not any(map(_is_transposed, inputs)):
        return None
    return emit(op_type, [reshape(_flat(x), x.shape) if _is_transposed(x) else x for x in inputs])


def _is_transposed(x: Value) -> bool:
    """ONNX Runtime moves a Transpose past a cast, and past steps that only move axes of 1."""
    while x.node.op_type in ("Cast", "Reshape", "Squeeze", "Unsqueeze"):
        x = _operand(x, 0)
    return x.node.op_type == "Transpose"


def _operand(x: Value, position: int) -> Value:
    operand = x.node.inputs[position]
    assert operand is not None
    return operand


def _flat(x: Value) -> Value:
    """A step that no fusion crosses, and that copies nothing."""
    return op.Flatten(x, axis=0)
