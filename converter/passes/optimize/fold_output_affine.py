"""A bias, scale or frozen BatchNorm goes into the convolution or matrix product before it."""

from collections.abc import Iterable, Mapping

from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.optimize import affine
from paddleops.converter.passes.optimize.weighted_op import Product

OP_TYPES = affine.OP_TYPES


def rewrite(step: Step) -> list[Value] | None:
    if step.node.op_type == "Add" and any(x.node.op_type == "MatMul" for x in step.node.operands):
        return None  # that is a bias's final form
    result = folded(affine.chains_to(step.node), step.readers)
    return None if result is None else [result]


def folded(chains: Iterable[affine.Affine], readers: Mapping[Value, int]) -> Value | None:
    """The result of ever longer chains of steps, if one begins at a product that can take it in."""
    for chain in chains:
        if readers[chain.x] > 1:
            break
        if product := Product.of(chain.x.node):
            terms = chain.along(product.channel_axis)
            if terms and not product.would_copy_weight(terms[0], readers):
                return product.followed_by(*terms).emitted()
    return None
