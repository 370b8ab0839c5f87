"""Gradients of functions of one element. Each is declared by its slope, and its curvature.

The slopes at kinks are those of Paddle's kernels.
"""

import math
from typing import Any

from paddleops.converter.ops._dtypes import widen
from paddleops.converter.ops.elementwise import activations, arithmetic
from paddleops.converter.ops.gradients import gradient
from paddleops.converter.program.gradients import Rule
from paddleops.converter.toolkit import Scalar, Value, cast, full, op
from paddleops.converter.toolkit.elementary import exact_sigmoid


def pointwise(
    name: str,
    saved: str,
    slope: Rule,
    curvature: Rule | None = None,
    forward: Rule | None = None,
    **traits: Any,
) -> None:
    """Lower `name_grad` and, given a curvature, `name_double_grad`.

    saved: the tensors that Paddle keeps, `x` or `out`. The slope is a function of the first one.
    curvature: the slope's derivative with respect to that tensor.
    """

    @gradient(f"{name}_grad", f"{saved} out_grad", forward, **traits)
    def first_order(point: Value, *others: Any, **attributes: Any) -> Value:
        return _times(others[-1], slope(widen(point), **attributes))

    if curvature is None:
        return

    @gradient(f"{name}_double_grad", f"{saved.split()[0]} grad_out? grad_x_grad", forward, **traits)
    def second_order(
        point: Value, grad_out: Value | None, grad_x_grad: Value, **attributes: Any
    ) -> tuple[Value, Value]:
        grad_out = full(point.shape, 0, point.dtype) if grad_out is None else grad_out
        bend = curvature(widen(point), **attributes)
        return _times(grad_x_grad * grad_out, bend), first_order(
            point, *[None] * saved.count(" "), grad_x_grad, **attributes
        )


def piecewise_linear(name: str, saved: str, slope: Rule, forward: Rule | None = None) -> None:
    """With no curvature, the second-order op is the first-order one on another gradient."""
    pointwise(name, saved, slope, forward=forward, discontinuous=True)

    @gradient(f"{name}_double_grad", f"{saved} grad_x_grad", forward, discontinuous=True)
    def second_order(point: Value, grad_x_grad: Value, **attributes: Any) -> Value:
        return _times(grad_x_grad, slope(widen(point), **attributes))


def _times(grad: Value, factor: Value) -> Value:
    wide = widen(grad)
    return cast(wide * cast(factor, wide.dtype), grad.dtype)


def _between(x: Value, low: Scalar, high: Scalar) -> Value:
    return cast((x > cast(low, x.dtype)) & (x < cast(high, x.dtype)), x.dtype)


def _power_slope(x: Value, y: Scalar, order: int = 1) -> Value:
    """A derivative of x ** y. Where its factor is 0 it is 0, even at x = 0."""
    exponent = cast(y, x.dtype)
    factor = exponent if order == 1 else exponent * (exponent - 1)
    return factor * op.Pow(x, op.Where(op.Equal(factor, 0), 0, exponent - order))


def _gelu(x: Value, approximate: bool) -> Value:
    if approximate:
        scale = math.sqrt(2 / math.pi)
        step = op.Tanh((x + x * x * x * 0.044715) * scale)
        return (step + 1 + x * (1 - step * step) * (x * x * (3 * 0.044715) + 1) * scale) * 0.5
    density = op.Exp(x * x * -0.5) / math.sqrt(2 * math.pi)
    return (op.Erf(x / math.sqrt(2)) + 1) * 0.5 + x * density


def _swish(x: Value, beta: float) -> Value:
    gate = exact_sigmoid(x * beta)
    return gate * (x * beta * (1 - gate) + 1)


def _softplus(x: Value, beta: float, threshold: float) -> Value:
    return op.Where(x * beta > threshold, 1, exact_sigmoid(x * beta))


def _softplus_curvature(x: Value, beta: float, threshold: float) -> Value:
    bend = exact_sigmoid(x * beta) * exact_sigmoid(x * -beta) * beta
    return op.Where(x * beta > threshold, 0, bend)


def _mish(x: Value, lambda_: float) -> Value:
    smooth = activations.softplus(x, threshold=lambda_)
    gate = op.Tanh(smooth)
    return gate + x * (1 - gate * gate) * (1 - op.Exp(-smooth))


def _hardswish(x: Value, threshold: float, scale: float, offset: float) -> Value:
    ramp = op.Where(x + offset > 0, (x * 2 + offset) / scale, 0)
    return op.Where(x + offset < threshold, ramp, 1)


def _clip(
    x: Value, min: Scalar = -math.inf, max: Scalar = math.inf, *, passes_bounds: bool = True
) -> Value:
    if passes_bounds:
        return (x >= cast(min, x.dtype)) & (x <= cast(max, x.dtype))
    return _between(x, min, max)


_POLE: dict[str, Any] = {"near_zero": "reads_sign"}

pointwise("square", "x", lambda x: x * 2, lambda x: cast(2, x.dtype))
pointwise("pow", "x", _power_slope, lambda x, y: _power_slope(x, y, 2), arithmetic.power, **_POLE)
pointwise("sqrt", "out", lambda out: 0.5 / out, **_POLE)
pointwise("rsqrt", "out", lambda out: out * out * out * -0.5)
pointwise("reciprocal", "out", lambda out: -(out * out))
pointwise("exp", "out", lambda out: out)
pointwise("expm1", "out", lambda out: out + 1)
pointwise("log", "x", lambda x: 1 / x, lambda x: -1 / (x * x), **_POLE)
pointwise("log2", "x", lambda x: 1 / (x * math.log(2)), **_POLE)
pointwise("log10", "x", lambda x: 1 / (x * math.log(10)), **_POLE)
pointwise("log1p", "x", lambda x: 1 / (x + 1))
pointwise("erf", "x", lambda x: op.Exp(-(x * x)) * (2 / math.sqrt(math.pi)))

pointwise("sin", "x", op.Cos, lambda x: -op.Sin(x))
pointwise("cos", "x", lambda x: -op.Sin(x), lambda x: -op.Cos(x))
pointwise("tan", "x", lambda x: 1 / (op.Cos(x) * op.Cos(x)))
pointwise("asin", "x", lambda x: 1 / op.Sqrt(1 - x * x))
pointwise("acos", "x", lambda x: -1 / op.Sqrt(1 - x * x))
pointwise("atan", "x", lambda x: 1 / (x * x + 1))
pointwise("sinh", "x", op.Cosh)
pointwise("cosh", "x", op.Sinh)
pointwise("tanh", "out", lambda out: 1 - out * out, lambda out: out * -2)
pointwise("asinh", "x", lambda x: 1 / op.Sqrt(x * x + 1))
pointwise("acosh", "x", lambda x: 1 / op.Sqrt(x * x - 1))
pointwise("atanh", "x", lambda x: 1 / (1 - x * x))

pointwise("sigmoid", "out", lambda out: out * (1 - out), lambda out: 1 - out * 2)
pointwise("logsigmoid", "x", lambda x: exact_sigmoid(-x))
pointwise("softsign", "x", lambda x: 1 / ((op.Abs(x) + 1) * (op.Abs(x) + 1)))
pointwise("softplus", "x", _softplus, _softplus_curvature, activations.softplus)
pointwise("gelu", "x", _gelu, forward=activations.gelu)
pointwise("silu", "x out?", _swish, forward=activations.swish)
pointwise("swish", "x", _swish, forward=activations.swish)
pointwise("mish", "x", _mish, forward=activations.mish)
pointwise(
    "elu",
    "x out?",
    lambda x, alpha: op.Where(x > 0, 1, op.Exp(x) * alpha),
    lambda x, alpha: op.Where(x > 0, 0, op.Exp(x) * alpha),
    activations.elu,
    discontinuous=True,
)
pointwise(
    "celu",
    "x",
    lambda x, alpha: op.Where(x > 0, 1, op.Exp(x / alpha)),
    lambda x, alpha: op.Where(x > 0, 0, op.Exp(x / alpha) / alpha),
    activations.celu,
    discontinuous=True,
)

pointwise("hardswish", "x", _hardswish, forward=activations.hardswish, discontinuous=True)
pointwise(
    "hardsigmoid",
    "out",
    lambda out, slope, offset: _between(out, 0, 1) * slope,
    forward=activations.hardsigmoid,
    discontinuous=True,
)
pointwise(
    "hardtanh",
    "x",
    lambda x, t_min, t_max: _between(x, t_min, t_max),
    forward=activations.hardtanh,
    discontinuous=True,
)
pointwise(
    "relu6",
    "out",
    lambda out, threshold: _between(out, 0, threshold),
    forward=activations.relu6,
    discontinuous=True,
)
piecewise_linear("relu", "out", lambda out: out > 0)
piecewise_linear("abs", "x", op.Sign)
piecewise_linear("clip", "x", _clip, _clip)


# The next two get the first-order op's result, `grad_x`, in place of `grad_out`.
@gradient("sqrt_double_grad", "out grad_x grad_x_grad", **_POLE)
def sqrt_double_grad(out: Value, grad_x: Value, grad_x_grad: Value) -> tuple[Value, Value]:
    return -(grad_x * grad_x_grad) / out, grad_x_grad * 0.5 / out


@gradient("rsqrt_double_grad", "out grad_x grad_x_grad", **_POLE)
def rsqrt_double_grad(out: Value, grad_x: Value, grad_x_grad: Value) -> tuple[Value, Value]:
    return grad_x * grad_x_grad * 3 / out, grad_x_grad * out * out * out * -0.5


@gradient("leaky_relu_grad", "x out_grad", activations.leaky_relu, discontinuous=True)
def leaky_relu_grad(
    x: Value, out_grad: Value, negative_slope: float, *, leaks_at_zero: bool = False
) -> Value:
    return op.Where(x > 0 if leaks_at_zero else x >= 0, out_grad, out_grad * negative_slope)


@gradient("leaky_relu_double_grad", "x grad_x_grad", activations.leaky_relu, discontinuous=True)
def leaky_relu_double_grad(x: Value, grad_x_grad: Value, negative_slope: float) -> Value:
    return leaky_relu_grad(x, grad_x_grad, negative_slope=negative_slope, leaks_at_zero=True)
