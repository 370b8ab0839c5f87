"""Releases before mid-2026 reduce the integers of a ScatterElements as floats of the same bits."""

from paddleops.converter.base.dtypes import BOOL, FLOAT64, INT64, is_integer
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import emit, emit_again, op
from paddleops.converter.graph.op_sets import LAYOUT_OPS
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import cast
from paddleops.converter.workarounds.cuda.reductions import HALF_OF_INT64, from_halves, halves_of

# Below these opsets, a later pass spells the reduction out.
_FIRST_OPSET = {"add": 16, "mul": 16, "max": 18, "min": 18}
_EXACT_IN_FLOAT64 = 1 << 53
_LARGEST_COUNT = 1 << 32
_SELECT_ELEMENTS = (*LAYOUT_OPS, "Expand", "Gather", "Slice")


def _holds_counts(x: Value) -> bool:
    """Whether its elements are sizes, positions or flags: never negative, and far below 2^52."""
    node = x.node
    if (numbers := x.constant) is not None:
        return bool(((numbers >= 0) & (numbers < _LARGEST_COUNT)).all())
    if node.op_type in _SELECT_ELEMENTS:
        return _holds_counts(node.operands[0])
    if node.op_type == "Range":
        return _holds_counts(node.operands[0]) and _holds_counts(node.operands[2])
    if node.op_type == "Add":
        return all(map(_holds_counts, node.operands))
    return node.op_type == "Shape" or (node.op_type == "Cast" and node.operands[0].dtype == BOOL)


def _is_misread(x: Value, updates: Value, reduction: str) -> bool:
    """Read as float64, counts are subnormal numbers, which add and compare as the integers do."""
    if not is_integer(x.dtype) or current().opset < _FIRST_OPSET[reduction]:
        return False
    is_counts = x.dtype == INT64 and _holds_counts(x) and _holds_counts(updates)
    return reduction == "mul" or not is_counts


@rewrites(pat.ScatterElements(var.x, var.index, var.updates, reduction=var.reduction), _is_misread)
def scatter_integers_as_floats(
    node: Node, x: Value, index: Value, updates: Value, reduction: str
) -> Value:
    def scatter(start: Value, values: Value) -> Value:
        return emit_again(node, [start, index, values])

    wide, wide_updates = cast(x, INT64), cast(updates, INT64)
    if reduction == "mul":
        # No float holds a larger product. There the kernel is trusted, as it is right on the CPU.
        products = scatter(cast(x, FLOAT64), cast(updates, FLOAT64))
        (large,) = emit(node.op_type, [wide, index, wide_updates], node.attributes, pinned=True)
        is_exact = op.Abs(products) < _EXACT_IN_FLOAT64
        return cast(op.Where(is_exact, cast(products, INT64), large), x.dtype)
    if x.dtype.itemsize < INT64.itemsize:
        return cast(cast(scatter(cast(x, FLOAT64), cast(updates, FLOAT64)), INT64), x.dtype)

    (high, low), (high_updates, low_updates) = halves_of(wide), halves_of(wide_updates)
    new_high = scatter(high, high_updates)
    if reduction != "add":
        # The low halves decide among those with the extreme high one.
        loser = -HALF_OF_INT64 if reduction == "max" else HALF_OF_INT64
        wanted = op.GatherElements(new_high, index, axis=node.attributes.get("axis", 0))
        low = op.Where(op.Equal(high, new_high), low, loser)
        low_updates = op.Where(op.Equal(high_updates, wanted), low_updates, loser)
    return cast(from_halves(new_high, scatter(low, low_updates)), x.dtype)
