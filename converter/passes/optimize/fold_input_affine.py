"""A scale or shift goes into the convolution or matrix product that reads it."""

from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.optimize import affine, weighted_op


@rewrites(weighted_op.LAYER)
def fold_input_affine(step: Step) -> Value | None:
    layer = weighted_op.WeightedOp.of(step.node)
    if layer is None:
        return None
    longest = None
    for chain in affine.chains_to(layer.x.node):
        terms = chain.along(layer.channel_axis) if chain.x.rank else None
        if terms is None or layer.would_copy_weight(terms[0], step.readers):
            break
        if chain.shift.any() and (chain.may_cancel or not layer.takes_shift):
            break
        longest = (chain.x, *terms)
    return None if longest is None else layer.preceded_by(*longest).emit()
