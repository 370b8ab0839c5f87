"""Bessel functions, the kin of the gamma function, and the next float."""

import math
from functools import partial

import numpy as np
from numpy.polynomial import Polynomial, legendre

from paddleops.converter.base.dtypes import FLOAT64, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._dtypes import on_floats, promote
from paddleops.converter.reference.elementwise.unary import lgamma

_ANGLES = 64


def _bessel(order: int, is_scaled: bool, x: Array) -> Array:
    """Poisson's integral by the midpoint rule, over the angles at which it is not negligible."""
    wide = x.astype(FLOAT64)
    size = np.abs(wide)
    step = np.minimum(np.pi, 14 / np.sqrt(size)) / _ANGLES
    total = np.zeros(x.shape)
    for k in range(_ANGLES):
        angle = (k + 0.5) * step
        weight = wide * np.sin(angle) ** 2 if order else 1
        total += weight * np.exp(-2 * (size * np.sin(angle / 2) ** 2))
    scaled = np.where(np.isinf(wide), 0, total * step / np.pi)
    return np.asarray(scaled if is_scaled else scaled * np.exp(np.abs(x))).astype(x.dtype)


for _order in (0, 1):
    computes(f"i{_order}", keeps_lod="x")(partial(_bessel, _order, False))
    computes(f"i{_order}e", keeps_lod="x")(partial(_bessel, _order, True))


@computes("gammaln", keeps_lod="x")
@on_floats
def gammaln(x: Array) -> Array:
    return lgamma(x)


@computes("polygamma", keeps_lod="x")
@on_floats
def polygamma(x: Array, *, n: int) -> Array:
    """A long sum with an integral for its tail, mirrored by the derivatives of the cotangent."""
    require(n >= 1, "n must be at least 1")
    x = x.astype(FLOAT64)
    positive, s, sign = np.where(x < 0, 1 - x, x), n + 1, (-1) ** (n + 1)
    z = positive + 299.5
    tail = z**-s * (z / n - s / (24 * z) + 7 * s * (s + 1) * (s + 2) / (5760 * z**3))
    y = (tail + sum((positive + k) ** -s for k in range(300))) * float(sign * math.factorial(n))
    derivative = Polynomial([0, np.pi])
    for _ in range(n):
        derivative = derivative.deriv() * Polynomial([-np.pi, 0, -np.pi])
    offset = x - np.rint(x)
    cotangent = np.where(np.abs(offset) == 0.5, 0, 1 / np.tan(np.pi * offset))
    y = np.where(x < 0, -sign * y - derivative(cotangent), y)
    return np.where((x <= 0) & (x == np.floor(x)), sign * np.inf, y)


@computes("gammaincc", keeps_lod="x")
@on_floats
def gammaincc(x: Array, y: Array) -> Array:
    require(x.shape == y.shape, "X and Y must have one shape")
    integrate = partial(_upper_gamma, *legendre.leggauss(16))
    return np.reshape(list(map(integrate, x.ravel().tolist(), y.ravel().tolist())), x.shape)


def _upper_gamma(nodes: Array, weights: Array, a: float, x: float) -> float:
    """The defining integral, over the logarithm of its variable, by Gauss's rule on panels."""
    if a <= 0 or x <= 0:
        return 1
    if not math.isfinite(a + x):
        return math.nan
    spread = math.sqrt(a)
    low = max(math.log(x), math.log(a) - 40 / a - 10 / spread)
    high = math.log(max(x, a) + 45 + 10 * spread)
    panels = 8 + int((high - low) * max(1, spread))
    width = (high - low) / panels
    u = low + width * (np.arange(panels)[:, None] + (nodes + 1) / 2)
    return float((np.exp(a * u - np.exp(u) - math.lgamma(a)) @ weights).sum() * width / 2)


@computes("nextafter", keeps_lod="x")
def nextafter(x: Array, y: Array) -> Array:
    return np.asarray(np.nextafter(*promote(x, y)))
