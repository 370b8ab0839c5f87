"""HardSwish that a model spells out becomes one node, which runtimes fuse into the Conv before."""

import math

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.pattern import near, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Value

_X = var.x.where(lambda x: x.dtype == FLOAT32 and x.dims)
_RELU6 = pat.Clip(_X + near(3), 0, 6)
# Paddle's default slope is 0.1666667.
_SIXTH = var.slope.where(lambda slope: math.isclose(slope, 1 / 6, rel_tol=3e-7))


@rewrites(_X * pat.HardSigmoid(_X, alpha=_SIXTH, beta=0.5))
def hard_swish_from_gate(x: Value) -> Value:
    return op.HardSwish(x)


@rewrites(_X * _RELU6 / near(6))
def hard_swish_from_relu6(x: Value) -> Value:
    return op.HardSwish(x)


@rewrites(_X * (_RELU6 / near(6)))
def hard_swish_from_scaled_relu6(x: Value) -> Value:
    return op.HardSwish(x)
