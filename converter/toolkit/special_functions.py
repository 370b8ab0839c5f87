"""The error and gamma functions, to float64's accuracy."""

import math

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.elementary import log1p, polynomial

_ERF_SLOPE = 2 / math.sqrt(math.pi)
# erf comes from its series below this, and from its complement above.
_SERIES_LIMIT = 0.5
# B2, B4, ... These give 16 digits of the asymptotic series, from _SHIFT upwards.
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)
_SHIFT = 10


def erf(x: Value) -> Value:
    size = op.Abs(x)
    tail = op.Sign(x) * (1 - _erfc(op.Min(size, 6)))
    return op.Where(size < _SERIES_LIMIT, _erf_series(x), tail)


def _erf_series(x: Value) -> Value:
    terms = [_ERF_SLOPE * (-1) ** n / (math.factorial(n) * (2 * n + 1)) for n in range(12)]
    return x * polynomial(x * x, terms)


def _erfc(x: Value) -> Value:
    """The trapezoidal rule, at step 1/2, on Craig's integral, less the residue of its pole."""
    square = x * x
    total = 0.5 / square
    for node in (k / 2 for k in range(1, 13)):
        total = total + math.exp(-(node**2)) / (square + node**2)
    return total * x * op.Exp(-square) / math.pi - 2 / (op.Exp(x * (4 * math.pi)) - 1)


def erfinv(x: Value) -> Value:
    """Winitzki's approximation has two digits, and each of Halley's steps triples them."""
    size = op.Abs(x)
    depth = -log1p(-size * size)
    middle = 2 / (math.pi * 0.147) - depth * 0.5
    y = op.Sqrt(op.Sqrt(middle * middle + depth / 0.147) - middle)
    y = op.Where(size < 1e-3, size / _ERF_SLOPE, y)
    for _ in range(3):
        excess = op.Where(y < _SERIES_LIMIT, _erf_series(y) - size, (1 - size) - _erfc(y))
        step = excess * op.Exp(y * y) / _ERF_SLOPE
        y = y - step / (1 + y * step)
    return op.Sign(x) * op.Where(op.Equal(size, 1), math.inf, y)


def lgamma(x: Value) -> Value:
    positive, angle = _reflect(x)
    z = positive + _SHIFT
    terms = [b / (2 * n * (2 * n - 1)) for n, b in enumerate(_BERNOULLI, 1)]
    y = (z - 0.5) * op.Log(z) - z + math.log(2 * math.pi) / 2
    y = y + polynomial(op.Reciprocal(z * z), terms) / z
    for k in range(_SHIFT):
        y = y - op.Log(positive + k)
    y = op.Where(x < 0, op.Log(math.pi / op.Abs(op.Sin(angle))) - y, y)
    is_root = op.Equal(x, 1) | op.Equal(x, 2)
    return op.Where(op.Equal(op.Abs(x), math.inf), math.inf, op.Where(is_root, 0, y))


def digamma(x: Value) -> Value:
    positive, angle = _reflect(x)
    z = positive + _SHIFT
    terms = [0.0, *(b / (2 * n) for n, b in enumerate(_BERNOULLI, 1))]
    y = op.Log(z) - 0.5 / z - polynomial(op.Reciprocal(z * z), terms)
    for k in range(_SHIFT):
        y = y - op.Reciprocal(positive + k)
    mirrored = op.Where(op.Equal(angle, 0), math.nan, y - math.pi / op.Tan(angle))
    return op.Where(x < 0, mirrored, y)


def _reflect(x: Value) -> tuple[Value, Value]:
    """1 - x in place of a negative x, and pi * x less its whole half-turns."""
    return op.Where(x < 0, 1 - x, x), (x - op.Round(x)) * math.pi
