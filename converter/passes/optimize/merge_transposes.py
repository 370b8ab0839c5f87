"""Two Transposes in a row are one, or none."""

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.value import Value

OP_TYPES = ("Transpose",)


def rewrite(step: Step) -> list[Value] | None:
    first, second = step.node.operands[0].node, step.node
    if first.op_type != "Transpose" or not all("perm" in n.attributes for n in (first, second)):
        return None
    order = [first.attributes["perm"][axis] for axis in second.attributes["perm"]]
    x = first.operands[0]
    return [x if order == sorted(order) else op.Transpose(x, perm=order)]
