"""A scale goes back through reshapes and transposes, into the product before them.

Attention scales its queries so, after it has split them into heads.
"""

from paddleops.converter.graph.emit import emit
from paddleops.converter.graph.op_sets import MOVES
from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.optimize import affine, fold_output_affine

OP_TYPES = ("Div", "Mul")


def rewrite(step: Step) -> list[Value] | None:
    if not any(x.node.op_type in MOVES for x in step.node.operands):
        return None
    scaling = next(affine.chains_to(step.node), None)
    if scaling is None or scaling.scale.size > 1:
        return None
    x, moved = scaling.x, []
    while x.node.op_type in MOVES and not x.node.name and step.readers[x] <= 1:
        moved.append(x)
        x = x.node.operands[0]
    if x.dims is None or x.node.op_type in MOVES:
        return None
    earlier = affine.Affine(x, scaling.scale.reshape(()), scaling.shift)
    if (y := fold_output_affine.folded(affine.extended(earlier), step.readers)) is None:
        return None
    for old in reversed(moved):
        move = old.node
        (y,) = emit(move.op_type, [y, *move.inputs[1:]], move.attributes, shapes=[old.dims])
    return [y]
