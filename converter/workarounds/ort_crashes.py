"""Some kernels of ONNX Runtime kill the process on an empty axis, or on an integer division by 0.

A check in front makes that an error. This runs after the rewrites, which a check would hinder.
"""

from collections.abc import Callable, Iterable, Sequence

from paddleops.converter.base.dtypes import INT64, is_integer
from paddleops.converter.graph.emit import emit, op
from paddleops.converter.graph.replay import replaced
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Dim, Node, Value
from paddleops.converter.toolkit.checks import checked
from paddleops.converter.toolkit.shapes import cast, product
from paddleops.converter.toolkit.sizes import is_positive

# These keep a picture's pixels, which a convolution's result is sure to have.
_KEEP_PIXELS = ("Add", "BatchNormalization", "Cast", "LeakyRelu", "Mul", "Relu", "Reshape")


def _pixels(x: Value) -> Sequence[Dim]:
    source = x
    while source.node.op_type in _KEEP_PIXELS:
        earlier = source.node.operands[0]
        if not earlier.dims or earlier.dims[0] != x.shape[0]:
            break
        source = earlier
    return () if source.node.op_type in ("Conv", "ConvTranspose") else x.shape[2:]


def _other_axes(x: Value, axis: int | None) -> Sequence[Dim]:
    return () if axis is None else [d for i, d in enumerate(x.shape) if i != axis % x.rank]


# The sizes that must not be 0, given the node and its first two operands.
_FATAL_SIZES: dict[str, Callable[..., Iterable[Dim]]] = {
    "Conv": lambda node, x, weight: weight.shape[1:],
    "ConvTranspose": lambda node, x, weight: _pixels(x),
    "DFT": lambda node, x: x.shape[1:2],
    "GridSample": lambda node, x, grid: _pixels(x),
    "InstanceNormalization": lambda node, x, scale: _pixels(x),
    "LRN": lambda node, x: x.shape[1:2],
    "Unique": lambda node, x: _other_axes(x, node.attributes.get("axis")),
}


def with_empty_checks(traced: Traced) -> Traced:
    return replaced(traced, _may_be_fatal, _behind_a_check)


def _may_be_fatal(node: Node) -> bool:
    if node.op_type not in ("Div", "Mod"):
        return bool(_doubtful_sizes(node))
    divisor = node.operands[1]
    if not is_integer(divisor.dtype):
        return False
    return not (divisor.constant.all() if divisor.constant is not None else is_positive(divisor))


def _doubtful_sizes(node: Node) -> list[Dim]:
    if node.domain or node.op_type not in _FATAL_SIZES:
        return []
    operands = node.operands[:2]
    if any(x.dims is None for x in operands):
        return []
    sizes = _FATAL_SIZES[node.op_type](node, *operands)
    return [size for size in sizes if isinstance(size, Value) or size == 0]


def _behind_a_check(node: Node) -> Sequence[Value]:
    if node.op_type in ("Div", "Mod"):
        return [_checked_division(node.op_type, *node.operands, **node.attributes)]
    x, *others = node.inputs
    assert x is not None
    is_empty = op.Equal(cast(product(_doubtful_sizes(node)), INT64), 0)
    x = checked(x, is_empty, "an axis is empty, and must not be")
    return emit(node.op_type, [x, *others], node.attributes, shapes=[None] * node.output_count)


def _checked_division(op_type: str, x: Value, y: Value, **attributes: int) -> Value:
    fails = op.Equal(y, 0)
    if x.static_shape is None or 0 in x.static_shape:
        fails &= op.Size(x) > 0
    return emit(op_type, [x, checked(y, fails, "an integer is divided by zero")], attributes)[0]
