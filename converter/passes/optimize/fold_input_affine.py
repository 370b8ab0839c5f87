"""A scale or shift goes into the convolution or matrix product that reads it."""

from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.optimize import affine, weighted_op

OP_TYPES = weighted_op.OP_TYPES


def rewrite(step: Step) -> list[Value] | None:
    product = weighted_op.Product.of(step.node)
    if product is None:
        return None
    longest = None
    for chain in affine.chains_to(product.x.node):
        terms = chain.along(product.channel_axis) if chain.x.rank else None
        if terms is None or product.would_copy_weight(terms[0], step.readers):
            break
        if chain.shift.any() and (chain.may_cancel or not product.takes_shift):
            break
        longest = (chain.x, *terms)
    return None if longest is None else [product.preceded_by(*longest).emitted()]
