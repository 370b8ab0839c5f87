"""Keep ONNX Runtime's optimiser to the integer kernels that give the graph's own results."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import emit, op, stands_in_for
from paddleops.converter.graph.op_sets import MOVES, PRODUCTS
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import cast, filled, reshape

# What the optimiser may fold into the node before, or move a quantiser across.
_ABSORBED = (*MOVES, "Add", "BatchNormalization", "Clip", "Mul", "Relu")


def invites_lossy_fusion(x: Value) -> bool:
    """Whether a QuantizeLinear of x would have the optimiser change what x is.

    It merges two quantisers in a row, looks a softmax up in a coarse table, and rounds the float
    weights and bias of a product that stands between quantisers.
    """
    if _source(x, MOVES).node.op_type in ("DequantizeLinear", "Softmax"):
        return True
    product = _source(x, _ABSORBED)
    return product.node.op_type in PRODUCTS and not all(
        map(_is_dequantized, product.node.operands[1:])
    )


def is_from_int8(x: Value) -> bool:
    """Whether x is a dequantised int8 tensor, perhaps reshaped or transposed."""
    source = _source(x, MOVES)
    return _is_dequantized(source) and source.node.operands[0].dtype == np.int8


def as_levels(integers: Value) -> Value:
    """An int8 tensor as floats, in the form in which a runtime finds the integers."""
    return op.DequantizeLinear(integers, np.float32(1), np.int8(0))


def rebuilt(x: Value, change: Callable[[Value], Value]) -> Value:
    """x, with a change made to the tensor that it was reshaped or transposed from."""
    if x.node.op_type not in MOVES:
        return change(x)
    source, *others = x.node.operands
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
    if _is_dequantized(weight) and weight.node.operands[0].dtype == np.uint8:
        return None
    x_step, step = _step_of(x), _step_of(weight)
    if x_step is None or x_step.rank or step is None or step.shape[-2:-1] not in ((), (1,)):
        # Beside a dequantised weight, the optimiser would quantise a float operand itself.
        plain = rebuilt(weight, _by_arithmetic)
        return None if plain == weight else [x @ plain]
    # Scaling afterwards keeps a bias out of the product, where it would be rounded to int32.
    levels = _levels_of(x), _unsigned(_levels_of(weight))
    return None if levels == (x, weight) else [(levels[0] @ levels[1]) * (x_step * step)]


@stands_in_for("Conv")
def _exact_convolution(
    op_type: str, inputs: list[Any], attributes: dict[str, Any], count: int
) -> Sequence[Value] | None:
    x, weight, *bias = inputs
    if not _is_dequantized(weight) or (unsigned := _unsigned(weight)) == weight:
        return None
    return emit(op_type, [x, unsigned, *bias], attributes)


def _unsigned(x: Value) -> Value:
    """The same DequantizeLinear, of uint8. With int8 weights, x86 kernels without VNNI overflow.

    A portable file keeps int8, which is all that TensorRT takes: see `signed_products`.
    """
    integers, step, _ = x.node.operands
    if not current().target.uint8 or integers.dtype == np.uint8:
        return x
    middle = np.uint8(128)
    if integers.weight:
        shifted = cast(_stored_as_int8(integers) + 128, middle.dtype)
    else:
        shifted = op.QuantizeLinear(as_levels(integers), np.float32(1), middle)
    zero = filled(step.shape, middle, middle.dtype)
    return op.DequantizeLinear(shifted, step, zero, **x.node.attributes)


def _stored_as_int8(integers: Value) -> Value:
    """As floats. A named node is folded only by the runtime, so the file keeps the int8."""
    return emit("Cast", [integers], {"to": TensorProto.FLOAT}, name="from int8")[0]


def _step_of(x: Value) -> Value | None:
    """If x is dequantised, the step, shaped to broadcast against it."""
    source = _source(x, MOVES)
    if not _is_dequantized(source):
        return None
    step = source.node.operands[1]
    if step.rank == 0:
        return step
    axis = source.node.attributes["axis"]
    step = reshape(step, [step.shape[0] if i == axis else 1 for i in range(source.rank)])
    is_transposed = x.node.op_type == "Transpose" and x.node.operands == [source]
    if is_transposed:
        return op.Transpose(step, **x.node.attributes)
    return step if x == source and x.rank > 1 else None


def _levels_of(x: Value) -> Value:
    source = _source(x, MOVES)
    integers = source.node.operands[0]
    if x == source or integers.weight:
        return as_levels(rebuilt(x, lambda _: integers))
    # Only a quantiser right before its dequantiser gets the fast kernels.
    moved = rebuilt(x, lambda _: as_levels(integers))
    return as_levels(op.QuantizeLinear(moved, np.float32(1), np.int8(0)))


def _by_arithmetic(x: Value) -> Value:
    step = _step_of(x)
    return x if step is None else _stored_as_int8(x.node.operands[0]) * step


def _is_dequantized(x: Value) -> bool:
    return x.node.op_type == "DequantizeLinear"


def _source(x: Value, through: tuple[str, ...]) -> Value:
    while x.node.op_type in through:
        first, *others = x.node.operands
        x = others[0] if first.weight and x.node.op_type in ("Add", "Mul") else first
    return x
