"""A bias, scale or frozen BatchNorm goes into the convolution or matrix product before it."""

from collections.abc import Iterable, Mapping

from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.optimize import affine
from paddleops.converter.passes.optimize.weighted_op import WeightedOp


@rewrites(affine.STEP)
def fold_output_affine(step: Step, node: Node) -> Value | None:
    if node.op_type == "Add" and any(x.node.op_type == "MatMul" for x in node.operands):
        return None  # that is a bias's final form
    return fold(affine.chains_to(node), step.readers)


def fold(chains: Iterable[affine.Affine], readers: Mapping[Value, int]) -> Value | None:
    """The result of ever longer chains of steps, if one begins at a layer that can take it in."""
    for chain in chains:
        if readers[chain.x] > 1:
            break
        if layer := WeightedOp.of(chain.x.node):
            terms = chain.along(layer.channel_axis)
            if terms and not layer.would_copy_weight(terms[0], readers):
                return layer.followed_by(*terms).emit()
    return None
