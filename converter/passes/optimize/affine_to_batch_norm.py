"""Scales and shifts of a feature map that no convolution takes in become one BatchNormalization.

That is one pass over the data, and ONNX Runtime runs it in its blocked layout (NCHWc). A Mul or an
Add has it reorder the whole map, and reorder it back.
"""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.optimize import affine

# Some runtimes raise an epsilon that is too small. This one and the variance add up to exactly 1.
_EPSILON = 2.0**-10


@rewrites(affine.STEP)
def affine_to_batch_norm(step: Step) -> Value | None:
    for chain in affine.chains_to(step.node):
        if chain.x.rank != 4 or chain.may_cancel or any(step.readers[x] > 1 for x in chain.skipped):
            break
        if chain.skipped and (terms := chain.along(1)):
            scale, shift = (term.astype(FLOAT32) for term in terms)
            mean, variance = np.zeros_like(scale), np.full_like(scale, 1 - _EPSILON)
            return op.BatchNormalization(chain.x, scale, shift, mean, variance, epsilon=_EPSILON)
    return None
