"""Equal nodes are computed once.

Emitting already sees to that, but for the measuring of sizes and for what other rules make equal.
"""

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.value import Value

# What sizes and segments are worked out with. Their attributes are all plain numbers.
OP_TYPES = tuple("Add Cast Concat CumSum Div Gather Mul Range Shape Slice Sub Unsqueeze".split())


def rewrite(step: Step) -> tuple[Value, ...] | None:
    graph, node, (result,) = current(), step.node, step.results
    key = ("kept", node.op_type, node.inputs, *sorted(node.attributes.items()))
    if (earlier := graph.recall(key)) is None and result is not None:
        graph.scope.emitted[key] = (Value(node, 0, result.dtype, None),)
    return earlier
