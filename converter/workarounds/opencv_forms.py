"""Forms that OpenCV 4 fails on, and equal ones that cost other runtimes next to nothing."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from onnx import helper

from paddleops.converter.base.dtypes import FLOAT32, is_integer
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.pattern import ANY, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import arange, slice_axis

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


@rewrites(
    pat.Gather(var.x(FIXED), var.indices(FIXED), axis=var.axis),
    when=lambda x, indices, axis: _is_computed_row(x) and axis in (1, -1) and indices.rank == 1,
)
def gather_from_row(x: Value, indices: Value) -> Value:
    """It takes a matrix of one row for a vector."""
    return _take_from_row(x, indices)


def _take_from_row(x: Value, indices: Value) -> Value:
    return op.Squeeze(op.Gather(op.Unsqueeze(x, [2]), indices, axis=1), [2])


def _is_computed_row(x: Value) -> bool:
    return x.rank == 2 and x.shape[0] == 1 and not x.weight


@rewrites(pat.Slice(var.x(FIXED), *[CONSTANT] * 3, -1), when=lambda x: _is_computed_row(x))
def reverse_row_by_gathering(node: Node, x: Value) -> Value | None:
    """It cannot step backwards, as detectors do to swap an image's height and width."""
    places = emit_again(node, [op.Unsqueeze(arange(x.shape[1]), [0]), *node.inputs[1:]])
    return None if 0 in places.shape else _take_from_row(x, op.Squeeze(places, [0]))
