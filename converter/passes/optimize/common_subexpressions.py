"""Equal nodes are computed once.

Emitting already sees to that, but for the measuring of sizes and for what other rules make equal.
"""

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.pattern import one_of
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value

# What sizes and segments are worked out with. Their attributes are all plain numbers.
_OP_TYPES = "Add Cast Concat CumSum Div Gather Mul Range Shape Slice Sub Unsqueeze".split()


@rewrites(one_of(_OP_TYPES, ...))
def common_subexpressions(step: Step, node: Node) -> Value | None:
    (result,) = step.results
    assert result is not None
    key = ("copied", node.op_type, node.inputs, *sorted(node.attributes.items()))
    (first,) = current().share(key, lambda: (Value(node, 0, result.dtype, None),))
    return None if first.node is node else first
