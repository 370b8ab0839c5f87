"""Keep ONNX Runtime's optimiser to the integer kernels that give the graph's own results."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto

from paddleops.converter.graph.emit import emit, op, stands_in_for
from paddleops.converter.graph.shapes import reshape
from paddleops.converter.graph.value import Value

PRODUCTS = ("Conv", "ConvTranspose", "Gemm", "MatMul")
_MOVES = ("Reshape", "Squeeze", "Transpose", "Unsqueeze")
# What the optimiser may fold into the node before, or move a quantiser across.
_ABSORBED = (*_MOVES, "Add", "BatchNormalization", "Clip", "Mul", "Relu")


def invites_lossy_fusion(x: Value) -> bool:
    """Whether a QuantizeLinear of x would have the optimiser change what x is.

    It merges two quantisers in a row, looks a softmax up in a coarse table, and rounds the float
    weights and bias of a product that stands between quantisers.
    """
    if _is_dequantized(_source(x, _MOVES)):
        return True
    node = _source(x, _ABSORBED).node
    if node.op_type in PRODUCTS:
        return any(operand is not None and operand.weight for operand in node.inputs[1:])
    return node.op_type == "Softmax"


def rebuilt(x: Value, change: Callable[[Value], Value]) -> Value:
    """x, with a change made to the tensor that it was reshaped or transposed from."""
    if x.node.op_type not in _MOVES:
        return change(x)
    source, *others = _inputs(x)
    if (changed := rebuilt(source, change)) == source:
        return x
    node = x.node
    (y,) = emit(node.op_type, [changed, *others], node.attributes, shapes=[x.dims], name=node.name)
    return y


@stands_in_for("MatMul")
def _exact_product(
    op_type: str, inputs: list[Any], attributes: dict[str, Any], count: int
) -> list[Value] | None:
    x, weight = inputs
    if not _is_dequantized(x):
        # Beside a dequantised weight, the optimiser would quantise a float operand itself.
        plain = rebuilt(weight, _by_arithmetic)
        return None if plain == weight else [x @ plain]
    if not (_is_dequantized(weight) and weight.rank == 2):
        return None
    # Scaling afterwards keeps a bias out of the product, where it would be rounded to int32.
    (x_levels, x_step), (levels, step) = _split(x), _split(weight)
    is_by_column = x_step.rank == 0 and step.rank <= 1
    if not is_by_column or (x_levels == x and levels == weight):
        return None
    return [(x_levels @ levels) * (x_step * step)]


def _split(x: Value) -> tuple[Value, Value]:
    """A DequantizeLinear's result as its levels, and a step that broadcasts against them."""
    levels = op.DequantizeLinear(_inputs(x)[0], np.float32(1), np.int8(0))
    step = _inputs(x)[1]
    if step.rank == 1:
        step = reshape(step, [step.shape[0], *[1] * (x.rank - 1 - x.node.attributes["axis"])])
    return levels, step


def _by_arithmetic(x: Value) -> Value:
    if not _is_dequantized(x):
        return x
    # A named node is not folded, so a weight stays int8 in the file.
    (levels,) = emit("Cast", _inputs(x)[:1], {"to": TensorProto.FLOAT}, name="from int8")
    return levels * _split(x)[1]


def _is_dequantized(x: Value) -> bool:
    return x.node.op_type == "DequantizeLinear"


def _source(x: Value, through: tuple[str, ...]) -> Value:
    while x.node.op_type in through:
        x = next((operand for operand in _inputs(x) if not operand.weight), _inputs(x)[0])
    return x


def _inputs(x: Value) -> list[Value]:
    return [operand for operand in x.node.inputs if operand is not None]
