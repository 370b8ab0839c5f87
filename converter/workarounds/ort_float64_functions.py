"""Float64 forms of the functions that ONNX Runtime has only in float32."""

import math

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.elementary import exact_sigmoid, expm1, log1p, polynomial
from paddleops.converter.toolkit.gauss_jordan import determinant
from paddleops.converter.toolkit.special_functions import erf
from paddleops.converter.workarounds.ort_dtypes import in_float64

_det = in_float64("Det")(determinant)
_erf = in_float64("Erf")(erf)
_sigmoid = in_float64("Sigmoid")(exact_sigmoid)


@in_float64("Cos")
def _cos(x: Value) -> Value:
    """The quotient keeps its digits near the roots. It fails at 0, and where 2x overflows."""
    quotient, half = op.Sin(x + x) / (2 * op.Sin(x)), op.Sin(x * 0.5)
    return op.Where(op.IsNaN(quotient), 1 - 2 * half * half, quotient)


@in_float64("Tan")
def _tan(x: Value) -> Value:
    return op.Sin(x) / op.Cos(x)


@in_float64("Atan")
def _atan(x: Value) -> Value:
    is_steep = op.Abs(x) > 1
    tangent = op.Where(is_steep, op.Reciprocal(x), x)
    # A quarter of the angle has a tangent below 0.2, where 12 terms of the series are enough.
    for _ in range(2):
        tangent = tangent / (1 + op.Sqrt(1 + tangent * tangent))
    angle = tangent * polynomial(
        tangent * tangent, [4 * (-1) ** n / (2 * n + 1) for n in range(12)]
    )
    return op.Where(is_steep, op.Sign(x) * (math.pi / 2) - angle, angle)


@in_float64("Asin")
def _asin(x: Value) -> Value:
    return op.Atan(x / op.Sqrt((1 - x) * (1 + x)))


@in_float64("Acos")
def _acos(x: Value) -> Value:
    return 2 * op.Atan(op.Sqrt((1 - x) / (1 + x)))


@in_float64("Cosh")
def _cosh(x: Value) -> Value:
    # exp(x) overflows before its half does.
    root = op.Exp(op.Abs(x) * 0.5)
    half = root * 0.5 * root
    return half + 0.25 / half


@in_float64("Sinh")
def _sinh(x: Value) -> Value:
    return op.Tanh(x) * op.Cosh(x)


def _unless_huge(x: Value, logarithm: Value) -> Value:
    """Where the square of x might overflow, asinh and acosh are both log(2x)."""
    return op.Where(x > 1e150, op.Log(x) + math.log(2), logarithm)


@in_float64("Asinh")
def _asinh(x: Value) -> Value:
    size, square = op.Abs(x), x * x
    return op.Sign(x) * _unless_huge(size, log1p(size + square / (1 + op.Sqrt(1 + square))))


@in_float64("Acosh")
def _acosh(x: Value) -> Value:
    return _unless_huge(x, log1p(x - 1 + op.Sqrt(x - 1) * op.Sqrt(x + 1)))


@in_float64("Atanh")
def _atanh(x: Value) -> Value:
    return (log1p(x) - log1p(-x)) * 0.5


@in_float64("Clip")
def _clip(x: Value, low: Value | None = None, high: Value | None = None) -> Value:
    """ONNX Runtime cannot load a float64 Clip that follows a Relu."""
    x = x if low is None else op.Max(x, low)
    return x if high is None else op.Min(x, high)


@in_float64("Softplus")
def _softplus(x: Value) -> Value:
    return op.Max(x, 0) + log1p(op.Exp(-op.Abs(x)))


@in_float64("Softsign")
def _softsign(x: Value) -> Value:
    return x / (1 + op.Abs(x))


@in_float64("HardSigmoid")
def _hard_sigmoid(x: Value, *, alpha: float = 0.2, beta: float = 0.5) -> Value:
    return op.Clip(x * alpha + beta, 0, 1)


@in_float64("LeakyRelu")
def _leaky_relu(x: Value, *, alpha: float = 0.01) -> Value:
    return op.PRelu(x, alpha)


@in_float64("PRelu")
def _prelu(x: Value, slope: Value) -> Value:
    return op.Where(x < 0, x * slope, x)


@in_float64("Elu")
def _elu(x: Value, *, alpha: float = 1.0) -> Value:
    return op.Where(x < 0, expm1(x) * alpha, x)


@in_float64("Selu")
def _selu(x: Value, *, alpha: float, gamma: float) -> Value:
    return op.Elu(x, alpha=alpha) * gamma
