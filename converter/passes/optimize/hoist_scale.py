"""A scale goes back through reshapes and transposes, into the Conv or MatMul before them.

Attention scales its queries so, after it has split them into heads.
"""

from paddleops.converter.graph.emit import emit_again
from paddleops.converter.graph.op_sets import LAYOUT_OPS
from paddleops.converter.graph.pattern import ANY, one_of
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.optimize import affine, fold_output_affine

_LAYOUT = one_of(LAYOUT_OPS, ...)


@rewrites(one_of(("Div", "Mul"), _LAYOUT, ANY))
def hoist_scale(step: Step) -> Value | None:
    scaling = next(affine.chains_to(step.node), None)
    if scaling is None or scaling.scale.size > 1:
        return None
    x, moved = scaling.x, []
    while _LAYOUT.match(x.node) is not None and step.readers[x] <= 1:
        moved.append(x)
        x = x.node.operands[0]
    if x.dims is None or x.node.op_type in LAYOUT_OPS:
        return None
    earlier = affine.Affine(x, scaling.scale.reshape(()), scaling.shift)
    if (y := fold_output_affine.fold(affine.extend(earlier), step.readers)) is None:
        return None
    for old in reversed(moved):
        y = emit_again(old.node, [y, *old.node.inputs[1:]], old.dims)
    return y
