"""Forms that OpenCV 4 fails on, and equal ones that cost other runtimes next to nothing."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from onnx import helper

from paddleops.converter.base.dtypes import FLOAT32, is_integer
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.pattern import ANY, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import slice_axis

CONSTANT = ANY.where(lambda x: x.weight)
FIXED = ANY.where(lambda x: x.static_shape is not None)
_WHOLE = ("Ceil", "Floor", "Round")


def truncate(x: Value) -> Value:
    return x if x.node.op_type in _WHOLE else op.Floor(op.Abs(x)) * op.Sign(x)


@rewrites(pat.Unsqueeze(var.x(FIXED), var.axes(CONSTANT)), when=lambda axes: axes.weight.size > 1)
def unsqueeze_by_reshape(node: Node, x: Value) -> Value | None:
    """It adds one axis at a time."""
    shape = emit_again(node, node.inputs).shape
    return None if 0 in shape else op.Reshape(x, list(shape))


@rewrites(pat.Split(var.x(CONSTANT), var.sizes(CONSTANT), axis=var.axis))
def split_constant(x: Value, sizes: Value, axis: int) -> Sequence[Value]:
    """It does not know the shape of a constant that it is to split."""
    assert sizes.weight
    bounds = accumulate(sizes.weight.read().tolist(), initial=0)
    return [slice_axis(x, start, end, axis) for start, end in pairwise(bounds)]


def _drops_fraction(x: Value, to: int) -> bool:
    return x.dtype == FLOAT32 and is_integer(helper.tensor_dtype_to_np_dtype(to))


@rewrites(pat.Cast(var.x(FIXED), to=var.to), when=_drops_fraction)
def truncate_before_cast(node: Node, x: Value) -> Value:
    """It holds integers as floats, and its Cast does nothing."""
    return emit_again(node, [truncate(x)])


@rewrites(
    pat.Clip(var.x(FIXED), ...),
    when=lambda node: not all(bound.weight for bound in node.operands[1:]),
)
def clip_by_min_and_max(node: Node, x: Value) -> Value:
    """It takes only constant bounds."""
    _, low, high = (*node.inputs, None)[:3]
    x = x if low is None else op.Max(x, low)
    return x if high is None else op.Min(x, high)
