"""Reshapes in a row are one, or none, unless the first may fail on the sizes that a run brings."""

import math
from collections import Counter

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.op_sets import RESHAPES
from paddleops.converter.graph.pattern import one_of, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value


@rewrites(one_of(RESHAPES, var.middle(one_of(RESHAPES, var.x, ...)), ...))
def merge_reshapes(step: Step, node: Node, x: Value, middle: Value) -> Value | None:
    (result,) = step.results
    if result is None or result.dims is None or not _always_fits(x, middle):
        return None
    if list(x.shape) == result.dims:
        return x
    if x.static_shape and all(isinstance(size, int) and size for size in result.dims):
        return op.Reshape(x, result.dims)
    if node.op_type == "Reshape" and not _may_copy_sizes(node):
        return op.Reshape(x, node.operands[1], **node.attributes)
    return None


def _always_fits(x: Value, reshaped: Value) -> bool:
    """Whether the two certainly have as many elements."""
    if x.dims is None or reshaped.dims is None:
        return False
    return _factors(x) == _factors(reshaped)


def _factors(x: Value) -> tuple[int, Counter[Value]]:
    known = math.prod(size for size in x.shape if isinstance(size, int))
    return known, Counter(size for size in x.shape if isinstance(size, Value))


def _may_copy_sizes(reshape: Node) -> bool:
    """A 0 in the target stands for the operand's size, and so ties the node to its operand."""
    target = reshape.operands[1].constant
    return not reshape.attributes.get("allowzero") and (target is None or 0 in target)
