"""Elementary functions that ONNX lacks."""

import math
from collections.abc import Sequence

from paddleops.converter.base.dtypes import FLOAT32, is_float
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import cast


def any_true(mask: Value) -> Value:
    return op.ReduceSum(cast(mask, FLOAT32), keepdims=0) > 0


def polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """The constant term comes first."""
    total = cast(coefficients[-1], x.dtype)
    for coefficient in reversed(coefficients[:-1]):
        total = total * x + coefficient
    return total


def expm1(x: Value) -> Value:
    return op.Tanh(x * 0.5) * (op.Exp(x) + 1)


def log1p(x: Value) -> Value:
    """The logarithm of the rounded sum, corrected for that rounding."""
    rounded = x + 1
    correction = (x - (rounded - 1)) / rounded
    return op.Log(rounded) + op.Where(op.IsNaN(correction), 0, correction)


def exact_sigmoid(x: Value) -> Value:
    """ONNX Runtime's own kernel is 1% off at -13, and gives 0 below -18."""
    return op.Reciprocal(1 + op.Exp(-x))


def round_ties_away(x: Value) -> Value:
    even = op.Round(x)
    return op.Where(op.Equal(op.Abs(x - even), 0.5), x + op.Sign(x) * 0.5, even)


def sign_bit(x: Value) -> Value:
    """1 or -1. Only a division tells -0.0 from 0.0."""
    is_negative = (x < 0) | (op.Reciprocal(x) < 0) if is_float(x.dtype) else x < 0
    return op.Where(is_negative, cast(-1, x.dtype), 1)


def copysign(x: Value, y: Value) -> Value:
    return op.Abs(x) * sign_bit(y)


def atan2(rise: Value, run: Value) -> Value:
    height, width = op.Abs(rise), op.Abs(run)
    # Two zeros lie on the axis, and two infinities on the diagonal.
    slope = op.Where(op.Equal(height, width), op.Sign(height), height / width)
    angle = op.Where(sign_bit(run) < 0, math.pi - op.Atan(slope), op.Atan(slope))
    return angle * sign_bit(rise)
