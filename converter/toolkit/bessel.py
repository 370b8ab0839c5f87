"""The modified Bessel functions I0 and I1, to float64's accuracy."""

import math

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.elementary import polynomial

# From here on, the asymptotic series reaches 16 digits before it diverges.
_SERIES_LIMIT = 20


def scaled_bessel(order: int, x: Value) -> Value:
    """I(x) / exp(|x|), for the order 0 or 1."""
    size = op.Abs(x)
    series = [100**k / (math.factorial(k) * math.factorial(k + order)) for k in range(36)]
    near = polynomial(x * x / 400, series) * op.Exp(-size)
    asymptotic = [1 / math.sqrt(2 * math.pi)]
    for k in range(1, 26):
        asymptotic.append(asymptotic[-1] * ((2 * k - 1) ** 2 - 4 * order**2) / (8 * k))
    far = polynomial(op.Reciprocal(size), asymptotic) / op.Sqrt(size)
    if order == 1:
        near, far = near * x * 0.5, far * op.Sign(x)
    return op.Where(size < _SERIES_LIMIT, near, far)
