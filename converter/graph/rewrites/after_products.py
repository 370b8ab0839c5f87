"""A bias, scale or frozen BatchNorm goes into the convolution or matrix product before it."""

from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.rewrites import affine
from paddleops.converter.graph.rewrites.products import Product
from paddleops.converter.graph.value import Value

OP_TYPES = affine.OP_TYPES


def rewrite(step: Step) -> list[Value] | None:
    for chain in affine.chains_to(step.node):
        if step.readers[chain.x] > 1:
            break
        if product := Product.of(chain.x.node):
            is_lone_bias = step.node.op_type == "Add" and not chain.skipped
            if is_lone_bias and product.node.op_type == "MatMul":
                break  # that is its final form
            terms = chain.along(product.channel_axis)
            if terms and not product.would_copy_weight(terms[0], step.readers):
                return [product.followed_by(*terms).emitted()]
    return None
