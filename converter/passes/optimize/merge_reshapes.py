"""Reshapes in a row are one, or none, unless the first may fail on the sizes that a run brings."""

import math
from collections import Counter

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.value import Node, Value

OP_TYPES = ("Reshape", "Squeeze", "Unsqueeze")


def rewrite(step: Step) -> list[Value] | None:
    middle, (result,) = step.node.operands[0], step.results
    if middle.node.op_type not in OP_TYPES or middle.node.name or result is None:
        return None
    x = middle.node.operands[0]
    if x.dims is None or result.dims is None or not _always_fits(x, middle):
        return None
    if list(x.dims) == result.dims:
        return [x]
    if x.static_shape and all(isinstance(size, int) and size for size in result.dims):
        return [op.Reshape(x, result.dims)]
    if step.node.op_type == "Reshape" and not _may_copy_sizes(step.node):
        return [op.Reshape(x, step.node.operands[1], **step.node.attributes)]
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
