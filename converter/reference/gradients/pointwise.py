"""Gradients of functions of one element, in float64.

Only slopes are written out. A curvature comes from a step along the imaginary axis, which
subtracts nothing and so is exact to rounding. A slope must therefore compare only real parts.
"""

import math
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.program.gradients import Rule
from paddleops.converter.reference.elementwise import activations, arithmetic
from paddleops.converter.reference.elementwise.unary import erf
from paddleops.converter.reference.gradients import gradient

_STEP = 1e-60


def pointwise(name: str, saved: str, slope: Rule, forward: Rule | None = None) -> None:
    @gradient(f"{name}_grad", f"{saved} out_grad", forward)
    def first_order(point: Array, *others: Any, **attributes: Any) -> Array:
        return _times(others[-1], slope(point.astype(np.float64), **attributes))


def curved(name: str, saved: str, slope: Rule, forward: Rule | None = None) -> None:
    pointwise(name, saved, slope, forward)

    @gradient(f"{name}_double_grad", f"{saved.split()[0]} grad_out? grad_x_grad", forward)
    def second_order(
        point: Array, grad_out: Array | None, grad_x_grad: Array, **attributes: Any
    ) -> tuple[Array, Array]:
        slopes, curvatures = _with_curvature(slope, point, **attributes)
        weights = curvatures * (0 if grad_out is None else grad_out)
        return _times(grad_x_grad, weights), _times(grad_x_grad, slopes)


def root(name: str, slope: Rule) -> None:
    """Its second-order op gets the first-order result, `grad_x`, in place of `grad_out`."""
    pointwise(name, "out", slope)

    @gradient(f"{name}_double_grad", "out grad_x grad_x_grad")
    def second_order(out: Array, grad_x: Array, grad_x_grad: Array) -> tuple[Array, Array]:
        slopes, curvatures = _with_curvature(slope, out)
        return _times(grad_x_grad, grad_x / slopes * curvatures), _times(grad_x_grad, slopes)


def piecewise_linear(name: str, saved: str, slope: Rule, forward: Rule | None = None) -> None:
    pointwise(name, saved, slope, forward)

    @gradient(f"{name}_double_grad", f"{saved} grad_x_grad", forward)
    def second_order(point: Array, grad_x_grad: Array, **attributes: Any) -> Array:
        return _times(grad_x_grad, slope(point.astype(np.float64), **attributes))


def _with_curvature(slope: Rule, point: Array, **attributes: Any) -> tuple[Array, Array]:
    wide = point.astype(np.float64)
    slopes = slope(wide, **attributes)
    curvatures = np.imag(slope(wide + _STEP * 1j, **attributes)) / _STEP
    # Outside its real domain a function may still have a complex value.
    return slopes, np.where(np.isnan(slopes), np.nan, curvatures)


def _times(grad: Array, factor: Array) -> Array:
    return np.asarray(grad * factor).astype(grad.dtype)


def _logistic(x: Array) -> Array:
    is_positive = np.real(x) > 0
    small = np.exp(np.where(is_positive, -x, x))
    return np.where(is_positive, 1, small) / (1 + small)


def _inside(x: Array, low: float, high: float) -> Array:
    return (low < x) & (x < high)


def _gelu(x: Array, approximate: bool) -> Array:
    if approximate:
        scale = 2 * math.sqrt(2 / math.pi)
        inner = scale * (x + 0.044715 * x**3)
        return _logistic(inner) * (1 + x * _logistic(-inner) * scale * (1 + 0.134145 * x**2))
    return (1 + erf(x * math.sqrt(0.5))) / 2 + x * np.exp(-(x**2) / 2) / math.sqrt(math.tau)


def _swish(x: Array, beta: float) -> Array:
    return _logistic(beta * x) + beta * x * _logistic(beta * x) * _logistic(-beta * x)


def _softplus(x: Array, beta: float, threshold: float) -> Array:
    return np.where(np.real(x) * beta > threshold, 1, _logistic(beta * x))


def _mish(x: Array, lambda_: float) -> Array:
    smooth = np.where(x > lambda_, x, np.logaddexp(0, x))
    return np.tanh(smooth) - x * np.expm1(-smooth) / np.cosh(smooth) ** 2


def _hardswish(x: Array, threshold: float, scale: float, offset: float) -> Array:
    return np.select([x + offset >= threshold, x + offset <= 0], [1, 0], (2 * x + offset) / scale)


curved("square", "x", lambda x: 2 * x)
curved("pow", "x", lambda x, y: y * x ** (y - 1 if y else 0), arithmetic.power)
root("sqrt", lambda out: 1 / (2 * out))
root("rsqrt", lambda out: -(out**3) / 2)
pointwise("reciprocal", "out", lambda out: -(out**2))
pointwise("exp", "out", lambda out: out)
pointwise("expm1", "out", lambda out: 1 + out)
curved("log", "x", np.reciprocal)
pointwise("log2", "x", lambda x: math.log2(math.e) / x)
pointwise("log10", "x", lambda x: math.log10(math.e) / x)
pointwise("log1p", "x", lambda x: 1 / (1 + x))
pointwise("erf", "x", lambda x: 2 * np.exp(-(x**2)) / math.sqrt(math.pi))

curved("sin", "x", np.cos)
curved("cos", "x", lambda x: -np.sin(x))
pointwise("tan", "x", lambda x: 1 + np.tan(x) ** 2)
pointwise("asin", "x", lambda x: ((1 - x) * (1 + x)) ** -0.5)
pointwise("acos", "x", lambda x: -(((1 - x) * (1 + x)) ** -0.5))
pointwise("atan", "x", lambda x: np.hypot(1, x) ** -2)
pointwise("sinh", "x", np.cosh)
pointwise("cosh", "x", np.sinh)
curved("tanh", "out", lambda out: 1 - out**2)
pointwise("asinh", "x", lambda x: 1 / np.hypot(1, x))
pointwise("acosh", "x", lambda x: ((x - 1) * (x + 1)) ** -0.5)
pointwise("atanh", "x", lambda x: 1 / ((1 - x) * (1 + x)))

curved("sigmoid", "out", lambda out: out - out**2)
pointwise("logsigmoid", "x", lambda x: _logistic(-x))
pointwise("softsign", "x", lambda x: (1 + np.abs(x)) ** -2)
curved("softplus", "x", _softplus, activations.softplus)
pointwise("gelu", "x", _gelu, activations.gelu)
pointwise("silu", "x out?", _swish, activations.swish)
pointwise("swish", "x", _swish, activations.swish)
pointwise("mish", "x", _mish, activations.mish)
curved(
    "elu", "x out?", lambda x, alpha: np.where(x.real > 0, 1, alpha * np.exp(x)), activations.elu
)
curved("celu", "x", lambda x, alpha: np.where(x.real > 0, 1, np.exp(x / alpha)), activations.celu)

pointwise("hardswish", "x", _hardswish, activations.hardswish)
pointwise(
    "hardsigmoid",
    "out",
    lambda out, slope, offset: slope * _inside(out, 0, 1),
    activations.hardsigmoid,
)
piecewise_linear("relu", "out", lambda out: out > 0)
piecewise_linear("abs", "x", np.sign)


# These compare in x's own dtype, where a bound such as 0.1 equals the elements clipped to it.
@gradient("relu6_grad", "out out_grad", activations.relu6)
def relu6_grad(out: Array, out_grad: Array, threshold: float) -> Array:
    return out_grad * _inside(out, 0, threshold)


@gradient("hardtanh_grad", "x out_grad", activations.hardtanh)
def hardtanh_grad(x: Array, out_grad: Array, t_min: float, t_max: float) -> Array:
    return out_grad * _inside(x, t_min, t_max)


def _clip_grad(
    x: Array, grad: Array, min: float, max: float, *, passes_bounds: bool = True
) -> Array:
    return grad * (np.clip(x, min, max) == x if passes_bounds else _inside(x, min, max))


gradient("clip_grad", "x out_grad", arithmetic.clip)(_clip_grad)
gradient("clip_double_grad", "x grad_x_grad", arithmetic.clip)(_clip_grad)


@gradient("leaky_relu_grad", "x out_grad", activations.leaky_relu)
def leaky_relu_grad(
    x: Array, out_grad: Array, negative_slope: float, *, leaks_at_zero: bool = False
) -> Array:
    passes = (x > 0) | ((x == 0) & (not leaks_at_zero))
    return _times(out_grad, np.where(passes, 1, negative_slope))


@gradient("leaky_relu_double_grad", "x grad_x_grad", activations.leaky_relu)
def leaky_relu_double_grad(x: Array, grad_x_grad: Array, negative_slope: float) -> Array:
    return _times(grad_x_grad, np.where(x > 0, 1, negative_slope))
