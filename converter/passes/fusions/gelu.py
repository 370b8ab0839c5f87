"""Gelu, as Paddle's op is lowered and as language models spell it out."""

import math

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.pattern import Pattern, near, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Value

_X = var.x.where(lambda x: x.dtype == FLOAT32 and x.dims)
_ONE, _CUBIC, _SLOPE = near(1), near(0.044715), near(math.sqrt(2 / math.pi))


def _gated_by(step: Pattern) -> Pattern:
    return (_X * near(0.5)) * (step + _ONE)


@rewrites(_gated_by(pat.Erf(_X / near(math.sqrt(2)))))
def gelu(x: Value) -> Value:
    return op.Gelu(x)


@rewrites(_gated_by(pat.Tanh((_X + pat.Pow(_X, near(3)) * _CUBIC) * _SLOPE)))
def tanh_gelu(x: Value) -> Value:
    return op.Gelu(x, approximate="tanh")


@rewrites(_gated_by(pat.Tanh((_X * _SLOPE) * (_X * _CUBIC * _X + _ONE))))
def factored_tanh_gelu(x: Value) -> Value:
    return op.Gelu(x, approximate="tanh")
