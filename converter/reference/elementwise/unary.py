"""Mathematical functions of one element."""

import math
from collections.abc import Callable
from functools import partial
from statistics import NormalDist
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, Array, is_float
from paddleops.converter.reference import computes
from paddleops.converter.reference._dtypes import on_floats

Unary = Callable[[Array], Array]


def _real(function: Unary, x: Array) -> Array:
    """Integers give float32."""
    if np.iscomplexobj(x):
        return np.asarray(function(x.astype(np.complex128))).astype(x.dtype)
    dtype = x.dtype if is_float(x.dtype) else FLOAT32
    return np.asarray(function(x.astype(FLOAT64))).astype(dtype)


def _of_each(function: Callable[[float], float], x: Array) -> Array:
    return np.fromiter(map(function, x.ravel().tolist()), FLOAT64, x.size).reshape(x.shape)


erf = partial(_of_each, math.erf)


def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def _erfinv(x: float) -> float:
    if not abs(x) < 1:
        return x * math.inf if abs(x) == 1 else math.nan
    if abs(x) < 1e-6:  # 1 - x would lose it
        return x * math.sqrt(math.pi) / 2
    return math.copysign(NormalDist().inv_cdf((1 - abs(x)) / 2) / math.sqrt(2), x)


def _lgamma(x: float) -> float:
    try:
        return math.lgamma(x)
    except (ValueError, OverflowError):
        return math.inf


lgamma = partial(_of_each, _lgamma)


def _digamma(x: Array) -> Array:
    """psi(x) = psi(x + 1) - 1 / x, until the expansion of psi(z + 1/2) has converged."""
    positive = np.where(x < 0, 1 - x, x)
    z = positive + 99.5
    y = np.log(z) + 1 / (24 * z**2) - 7 / (960 * z**4) + 31 / (8064 * z**6)
    y = y - 1 / positive - sum(1 / (positive + k) for k in range(1, 100))  # -0.0 keeps its sign
    mirrored = np.where(x % 1 == 0, np.nan, y - np.pi / np.tan(np.pi * np.fmod(x, 1)))
    return np.where(x < 0, mirrored, y)


def _reciprocal(x: Array) -> Array:
    is_far = np.isinf(x.real) & np.isfinite(x.imag) | np.isfinite(x.real) & np.isinf(x.imag)
    return np.where(is_far & np.iscomplexobj(x), 0, np.reciprocal(x))


_ONLY_REAL = ("digamma", "erf", "erfinv", "lgamma", "rsqrt")
_REAL: dict[str, Unary] = {
    "acos": np.arccos,
    "acosh": np.arccosh,
    "asin": np.arcsin,
    "asinh": np.arcsinh,
    "atan": np.arctan,
    "atanh": np.arctanh,
    "cos": np.cos,
    "cosh": np.cosh,
    "digamma": _digamma,
    "erf": erf,
    "erfinv": partial(_of_each, _erfinv),
    "exp": np.exp,
    "expm1": np.expm1,
    "lgamma": lgamma,
    "log": np.log,
    "log10": np.log10,
    "log1p": lambda x: np.log(x + (1 + 0j)) if np.iscomplexobj(x) else np.log1p(x),
    "log2": lambda x: np.log(x) / np.log(2 + 0j) if np.iscomplexobj(x) else np.log2(x),
    "reciprocal": _reciprocal,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": sigmoid,
    "sin": np.sin,
    "sinh": np.sinh,
    "sqrt": np.sqrt,
    "tan": np.tan,
    "tanh": np.tanh,
}
for _type, _function in _REAL.items():
    computes(_type, keeps_lod="x", takes_complex=_type not in _ONLY_REAL)(partial(_real, _function))


def _in_own_dtype(function: Unary, x: Array) -> Array:
    return np.asarray(function(x)).astype(x.dtype, copy=False)


def _sign(x: Array) -> Array:
    """Before NumPy 2, the sign of a complex number is that of its real part."""
    if not np.iscomplexobj(x):
        return np.sign(x)
    size = np.where(x == 0, 1, np.abs(x))
    return x.real / size + 1j * (x.imag / size)


computes("sign", keeps_lod="x", takes_complex=True)(partial(_in_own_dtype, _sign))
computes("square", keeps_lod="x", takes_complex=True)(partial(_in_own_dtype, np.square))


@computes("abs", keeps_lod="x", takes_complex=True)
def absolute(x: Array) -> Array:
    return np.asarray(np.abs(x))


def _to_whole(function: Unary, x: Array) -> Array:
    return _in_own_dtype(function, x) if is_float(x.dtype) else x


for _type in ("floor", "ceil", "trunc"):
    computes(_type, keeps_lod="x")(partial(_to_whole, getattr(np, _type)))


@computes("rint", keeps_lod="x")
def rint(x: Array) -> Array:
    return np.round(x)


@computes("round", keeps_lod="x", takes_complex=True)
def round_to(x: Array, *, decimals: int = 0, ties: Literal["even", "away"] = "even") -> Array:
    if np.iscomplexobj(x):
        real, imag = (round_to(part, decimals=decimals, ties=ties) for part in (x.real, x.imag))
        return np.stack([real, imag], -1).view(x.dtype)[..., 0]
    if not is_float(x.dtype):
        return x
    wide = x.astype(np.promote_types(x.dtype, FLOAT32))
    unit = wide.dtype.type(10.0 ** abs(decimals))
    scaled = wide / unit if decimals < 0 else wide * unit
    fraction, whole = np.modf(scaled)
    nearest = np.rint(scaled) if ties == "even" else whole + np.trunc(2 * fraction)
    return np.asarray(nearest * unit if decimals < 0 else nearest / unit).astype(x.dtype)


@computes("logit", keeps_lod="x")
@on_floats
def logit(x: Array, *, eps: float = 1e-6) -> Array:
    p = np.maximum(np.minimum(x, 1 - eps), eps) if eps else x
    return np.log(p) - np.log1p(-p)
