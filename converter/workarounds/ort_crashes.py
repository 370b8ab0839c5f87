"""Some kernels of ONNX Runtime kill the process on an empty axis, or on an integer division by 0.

A check in front makes that an error.
"""

from collections.abc import Callable, Iterable, Sequence

from paddleops.converter.base.dtypes import INT64, is_integer
from paddleops.converter.graph.emit import emit, emit_again, op
from paddleops.converter.graph.pattern import one_of, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Dim, Node, Value
from paddleops.converter.toolkit.checks import fail_if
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


def _doubtful_sizes(node: Node) -> list[Dim]:
    operands = [x for x in node.inputs[:2] if x is not None]
    if any(x.dims is None for x in operands):
        return []
    sizes = _FATAL_SIZES[node.op_type](node, *operands)
    return [size for size in sizes if isinstance(size, Value) or size == 0]


@rewrites(one_of(_FATAL_SIZES, var.x, ...), when=_doubtful_sizes)
def check_empty_axes(node: Node, x: Value) -> Sequence[Value]:
    is_empty = op.Equal(cast(product(_doubtful_sizes(node)), INT64), 0)
    inputs = [fail_if(x, is_empty, "an axis is empty, and must not be"), *node.inputs[1:]]
    shapes = [None] * node.output_count
    return emit(node.op_type, inputs, node.attributes, shapes=shapes, opset=node.opset)


def _may_be_integer_zero(y: Value) -> bool:
    if not is_integer(y.dtype):
        return False
    return not (y.constant.all() if y.constant is not None else is_positive(y))


@rewrites(one_of(("Div", "Mod"), var.x, var.y.where(_may_be_integer_zero)))
def check_divisor(node: Node, x: Value, y: Value) -> Value:
    fails = op.Equal(y, 0)
    if x.static_shape is None or 0 in x.static_shape:
        fails &= op.Size(x) > 0
    return emit_again(node, [x, fail_if(y, fails, "an integer is divided by zero")])
