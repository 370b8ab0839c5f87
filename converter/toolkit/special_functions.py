"""The error and gamma functions, to float64's accuracy."""

import math

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.checks import fail_if
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.elementary import any_true, log1p, polynomial
from paddleops.converter.toolkit.shapes import cast, full

_ERF_SLOPE = 2 / math.sqrt(math.pi)
# erf comes from its series below this, and from its complement above.
_SERIES_LIMIT = 0.5
# B2, B4, ... These give 16 digits of the asymptotic series, from _SHIFT upwards.
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)
_SHIFT = 10
# The incomplete gamma function takes about 9 * sqrt(a) terms, where x is near a.
_MOST_TERMS = 1_000_000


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


def polygamma(n: int, x: Value) -> Value:
    """The nth derivative of digamma, for n of 1 or more."""
    sign = (-1) ** (n + 1)
    # For a negative x: the sum over every x + k, less the terms to the left of x.
    both_ways = _zeta(n + 1, x - op.Floor(x)) + _zeta(n + 1, op.Ceil(x) - x) * sign
    one_way = _zeta(n + 1, op.Where(x < 0, 1 - x, x))
    total = op.Where(x < 0, both_ways - one_way * sign, one_way)
    is_pole = (x <= 0) & op.Equal(x, op.Floor(x))
    return op.Where(is_pole, math.inf, total) * float(sign * math.factorial(n))


def _zeta(s: int, x: Value) -> Value:
    """Hurwitz's sum of (x + k) ** -s, with Euler and Maclaurin's formula for its tail."""
    z = x + _SHIFT
    terms = [
        b * math.perm(s + 2 * k - 2, 2 * k - 1) / math.factorial(2 * k)
        for k, b in enumerate(_BERNOULLI, 1)
    ]
    total = op.Pow(z, -s) * (z / (s - 1) + 0.5 + polynomial(op.Reciprocal(z * z), terms) / z)
    for k in reversed(range(_SHIFT)):
        total = total + op.Pow(x + k, -s)
    return total


def upper_gamma(a: Value, x: Value) -> Value:
    """The regularised upper incomplete gamma function, of two tensors of one shape."""
    factor = op.Exp(a * op.Log(x) - x - lgamma(a))
    # Each method is given harmless operands where its result is not used.
    is_near, is_far = (factor > 0) & (x < a + 1), (factor > 0) & (x >= a + 1)
    near = 1 - factor * _gamma_series(op.Where(is_near, a, 1), op.Where(is_near, x, 0))
    far = factor * _gamma_fraction(op.Where(is_far, a, 1), op.Where(is_far, x, 2))
    return op.Where((a <= 0) | (x <= 0), 1, op.Where(x < a + 1, near, far))


def _gamma_series(a: Value, x: Value) -> Value:
    def add_term(step: Value, term: Value, total: Value) -> list[Value]:
        term = term * x / (a + cast(step + 1, a.dtype))
        return [term, total + term]

    def is_moving(term: Value, total: Value) -> Value:
        return any_true(term > total * 1e-17)

    one = full(a.shape, 1, a.dtype)
    term, total = loop(add_term, [one, one], trips=_MOST_TERMS, proceed=is_moving)
    return fail_if(total, is_moving(term, total), "X is too large: the sum does not settle") / a


def _gamma_fraction(a: Value, x: Value) -> Value:
    """Legendre's continued fraction, as a sum of the differences between its convergents."""

    def add_term(step: Value, ratio: Value, term: Value, total: Value) -> list[Value]:
        n = cast(step + 1, a.dtype)
        numerator, denominator = n * (a - n), x - a + (2 * n + 1)
        next_ratio = op.Reciprocal(denominator + numerator * ratio)
        term = -term * numerator * ratio * next_ratio
        return [next_ratio, term, total + term]

    def is_moving(_: Value, term: Value, total: Value) -> Value:
        return any_true(op.Abs(term) > total * 1e-17)

    first = op.Reciprocal(x - a + 1)
    state = loop(add_term, [first] * 3, trips=_MOST_TERMS, proceed=is_moving)
    return fail_if(state[2], is_moving(*state), "X is too large: the sum does not settle")
