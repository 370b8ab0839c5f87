"""Keeps apart the nodes that ONNX Runtime would fuse wrongly. A Flatten does, and copies nothing."""

from collections.abc import Sequence
from typing import Any

from paddleops.converter.dtypes import FLOAT64
from paddleops.converter.graph.emit import emit, op, stands_in_for
from paddleops.converter.graph.inference import infer, schema_of
from paddleops.converter.graph.shapes import reshape
from paddleops.converter.graph.state import FIRST_WITH_ALLOWZERO, OPSET, current
from paddleops.converter.graph.value import Value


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
    if x.node.op_type != "Reshape" or x.node.inputs[1].weight:
        return False
    return not x.node.attributes.get("allowzero") or current().opset < FIRST_WITH_ALLOWZERO


@stands_in_for("MatMul")
def _apart_from_a_transpose(
    op_type: str, inputs: list[Any], attributes: dict[str, Any], count: int
) -> Sequence[Value] | None:
    """1.23 makes a FusedMatMul of the two, for which it has no float64 kernel."""
    if inputs[0].dtype != FLOAT64 or not any(map(_is_transposed, inputs)):
        return None
    return emit(op_type, [reshape(_flat(x), x.shape) if _is_transposed(x) else x for x in inputs])


def _is_transposed(x: Value) -> bool:
    node = x.node
    while node.op_type == "Cast":
        node = node.inputs[0].node
    return node.op_type == "Transpose"


def _flat(x: Value) -> Value:
    return op.Flatten(x, axis=0)
