"""Activation functions, softmax and dropout.

GELU and SiLU are written in the forms that ONNX Runtime fuses.
"""

import math
from collections.abc import Callable
from typing import Any, Literal

from paddleops.converter.base.dtypes import FLOAT32, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops._dtypes import on_floats
from paddleops.converter.ops.elementwise import _complex_activations
from paddleops.converter.ops.elementwise.unary import sigmoid
from paddleops.converter.program.binding import Hint
from paddleops.converter.toolkit import (
    Scalar,
    Value,
    axis_of,
    cast,
    op,
    reshape,
    slice_axis,
    squeeze,
    unsqueeze,
)
from paddleops.converter.toolkit.elementary import expm1

DropoutMode = Literal["downgrade_in_infer", "upscale_in_train"]
Activation = Callable[..., Value]


def activation(*types: str, **traits: Any) -> Callable[[Activation], Activation]:
    return lambda function: lowers(*types, keeps_lod="x", **traits)(on_floats(function))


@lowers("relu", keeps_lod="x", takes_any_rank=True)
def relu(x: Value) -> Value:
    return op.Relu(x) if is_float(x.dtype) else op.Where(x > 0, x, 0)


@activation("relu6", takes_any_rank=True)
def relu6(x: Value, *, threshold: float = 6.0) -> Value:
    return op.Clip(x, 0, threshold)


@activation("hardtanh", takes_any_rank=True)
def hardtanh(x: Value, *, t_min: float = 0.0, t_max: float = 24.0) -> Value:
    return op.Clip(x, t_min, t_max)


@activation("leaky_relu", takes_any_rank=True)
def leaky_relu(x: Value, *, negative_slope: float = 0.02) -> Value:
    return op.LeakyRelu(x, alpha=negative_slope)


@activation("rrelu")
def rrelu(x: Value, *, lower: float = 1 / 8, upper: float = 1 / 3, is_test: bool = True) -> Value:
    require(is_test, "it draws random slopes: save the model in evaluation mode")
    return op.LeakyRelu(x, alpha=(lower + upper) / 2)


@activation("prelu")
def prelu(
    x: Value,
    alpha: Value,
    *,
    data_format: Literal["NCHW", "NHWC"] = "NCHW",
    mode: Literal["all", "channel", "element"] = "all",
) -> Value:
    require(mode == "all" or x.rank >= 2, f"the mode {mode!r} needs an X of rank 2 or more")
    if mode == "all":
        slope = reshape(alpha, [1] * min(x.rank, 1))
    elif mode == "element":
        slope = reshape(alpha, [-1, *x.shape[1:]])
    elif data_format == "NHWC":
        slope = reshape(alpha, [x.shape[-1]])
    else:
        slope = reshape(alpha, [x.shape[1]] + [1] * (x.rank - 2))
    return op.PRelu(x, cast(slope, x.dtype))


@activation("thresholded_relu", takes_any_rank=True, discontinuous=True)
def thresholded_relu(x: Value, *, threshold: float = 1.0, value: float = 0.0) -> Value:
    return op.Where(x <= threshold, value, x)


@activation("elu", takes_any_rank=True)
def elu(x: Value, *, alpha: float = 1.0) -> Value:
    return op.Elu(x, alpha=alpha)


@activation("selu", takes_any_rank=True)
def selu(
    x: Value, *, scale: float = 1.0507009873554805, alpha: float = 1.6732632423543772
) -> Value:
    return op.Selu(x, alpha=alpha, gamma=scale)


@activation("celu", takes_any_rank=True)
def celu(x: Value, *, alpha: float = 1.0) -> Value:
    require(alpha != 0, "alpha must not be 0")
    return op.Where(x < 0, expm1(x / alpha) * alpha, x)


@activation("gelu", takes_any_rank=True)
def gelu(x: Value, *, approximate: bool = False) -> Value:
    if approximate:
        step = op.Tanh((x + op.Pow(x, 3) * 0.044715) * math.sqrt(2 / math.pi))
        return (x * 0.5) * (step + 1)
    return (x * 0.5) * (op.Erf(x / math.sqrt(2)) + 1)


@activation(
    "silu",
    "swish",
    takes_any_rank=True,
    exact_for="digits",
    on_complex=overloads.in_float64(_complex_activations.swish),
)
def swish(x: Value, *, beta: float = 1.0, exact: Hint = False) -> Value:
    return x * sigmoid(x * beta, exact=exact)


@activation("swiglu", exact_for="digits")
def swiglu(x: Value, y: Value | None = None, *, exact: Hint = False) -> Value:
    if y is None:
        width = x.shape[-1]
        require(isinstance(width, Value) or width % 2 == 0, f"the last size, {width}, is odd")
        x, y = slice_axis(x, 0, width // 2, -1), slice_axis(x, width // 2, width, -1)
    return swish(x, exact=exact) * cast(y, x.dtype)


@activation("hardsigmoid", takes_any_rank=True)
def hardsigmoid(x: Value, *, slope: float = 0.2, offset: float = 0.5) -> Value:
    return op.HardSigmoid(x, alpha=slope, beta=offset)


@activation(
    "hardswish",
    takes_any_rank=True,
    on_complex=overloads.in_float64(_complex_activations.hardswish),
)
def hardswish(
    x: Value, *, threshold: float = 6.0, scale: float = 6.0, offset: float = 3.0
) -> Value:
    require(threshold > 0 and scale != 0, "threshold must be positive, and scale must not be 0")
    if (threshold, scale, offset) == (6, 6, 3) and x.dtype == FLOAT32:
        return op.HardSwish(x)  # OpenVINO fuses this into a Conv, and not the form below
    gate = op.HardSigmoid(x, alpha=1 / threshold, beta=offset / threshold)
    return x * gate * (threshold / scale)


@activation(
    "softplus", takes_any_rank=True, on_complex=overloads.in_float64(_complex_activations.softplus)
)
def softplus(x: Value, *, beta: float = 1.0, threshold: float = 20.0) -> Value:
    smooth = op.Softplus(x * beta) / beta
    # Beyond 17, float32 cannot tell the curve from the line.
    is_seamless = x.dtype == FLOAT32 and threshold > 17
    return smooth if is_seamless else op.Where(x * beta > threshold, x, smooth)


@activation("soft_relu")
def soft_relu(x: Value, *, threshold: float = 40.0) -> Value:
    return op.Softplus(op.Clip(x, -threshold, threshold))


@activation(
    "logsigmoid",
    takes_any_rank=True,
    on_complex=overloads.in_float64(_complex_activations.logsigmoid),
)
def logsigmoid(x: Value) -> Value:
    return -op.Softplus(-x)


@activation("mish", takes_any_rank=True)
def mish(x: Value, *, lambda_: float = 20.0) -> Value:
    return x * op.Tanh(softplus(x, threshold=lambda_))


@activation(
    "softsign", takes_any_rank=True, on_complex=overloads.in_float64(_complex_activations.softsign)
)
def softsign(x: Value) -> Value:
    return op.Softsign(x)


@activation(
    "stanh", takes_any_rank=True, on_complex=overloads.in_float64(_complex_activations.stanh)
)
def stanh(x: Value, *, scale_a: float = 0.67, scale_b: float = 1.7159) -> Value:
    return op.Tanh(x * scale_a) * scale_b


@activation("tanh_shrink", takes_any_rank=True)
def tanh_shrink(x: Value) -> Value:
    return x - op.Tanh(x)


@activation("hardshrink", takes_any_rank=True, discontinuous=True)
def hardshrink(x: Value, *, threshold: float = 0.5, keep_threshold: bool = True) -> Value:
    is_small = op.Abs(x) < threshold if keep_threshold else op.Abs(x) <= threshold
    return op.Where(is_small, 0, x)


@activation("softshrink", takes_any_rank=True)
def softshrink(x: Value, *, threshold: float = 0.5) -> Value:
    require(threshold >= 0, f"the threshold must not be negative, and is {threshold}")
    return x - op.Clip(x, -threshold, threshold)


@activation("softmax", takes_any_rank=True, near_zero="flat", gives_probabilities=True)
def softmax(x: Value, *, axis: int = -1) -> Value:
    return _along(op.Softmax, x, axis)


@activation("log_softmax", takes_any_rank=True, near_zero="flat")
def log_softmax(x: Value, *, axis: int = -1) -> Value:
    return _along(op.LogSoftmax, x, axis)


def _along(function: Activation, x: Value, axis: int) -> Value:
    if x.dims is None:
        # It may be 0-D, so it gets one more axis, at the end that `axis` does not count from.
        spare = 0 if axis < 0 else -1
        return squeeze(function(unsqueeze(x, spare), axis=axis), spare)
    if x.rank == 0:
        return reshape(_along(function, reshape(x, [1]), axis), [])
    return function(x, axis=axis_of(axis, x.rank))


@lowers("dropout", keeps_lod="x", takes_any_rank=True, may_copy=True)
def dropout(
    x: Value,
    seed_tensor: Any = None,
    p: Scalar = 0.5,
    *,
    mode: DropoutMode = "downgrade_in_infer",
    seed: int = 0,
    fix_seed: bool = False,
) -> Value:
    """As at inference: nothing is dropped."""
    require(isinstance(p, Value) or 0 <= p <= 1, f"the probability must be from 0 to 1, not {p}")
    return x if mode == "upscale_in_train" else x * cast(1 - p, x.dtype)
