"""Activation functions, softmax and dropout."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._dtypes import on_floats
from paddleops.converter.reference.elementwise.unary import erf, sigmoid

Activation = Callable[..., Array]


def activation(*types: str, **traits: bool) -> Callable[[Activation], Activation]:
    return lambda function: computes(*types, keeps_lod="x", **traits)(on_floats(function))


@computes("relu", keeps_lod="x")
def relu(x: Array) -> Array:
    return np.maximum(x, x.dtype.type(0))


@activation("relu6")
def relu6(x: Array, *, threshold: float = 6.0) -> Array:
    return np.clip(x, 0, threshold)


@activation("hardtanh")
def hardtanh(x: Array, *, t_min: float = 0.0, t_max: float = 24.0) -> Array:
    return np.clip(x, t_min, t_max)


@activation("leaky_relu")
def leaky_relu(x: Array, *, negative_slope: float = 0.02) -> Array:
    return np.where(x < 0, negative_slope * x, x)


@activation("rrelu")
def rrelu(x: Array, *, lower: float = 1 / 8, upper: float = 1 / 3, is_test: bool = True) -> Array:
    require(is_test, "it draws random slopes: save the model in evaluation mode")
    return leaky_relu(x, negative_slope=(lower + upper) / 2)


@activation("prelu")
def prelu(
    x: Array,
    alpha: Array,
    *,
    data_format: Literal["NCHW", "NHWC"] = "NCHW",
    mode: Literal["all", "channel", "element"] = "all",
) -> Array:
    shape = [1] * x.ndim
    if mode == "channel":
        shape[1 if data_format == "NCHW" else -1] = -1
    elif mode == "element":
        shape = [-1, *x.shape[1:]]
    return np.where(x < 0, alpha.reshape(shape).astype(x.dtype) * x, x)


@activation("thresholded_relu")
def thresholded_relu(x: Array, *, threshold: float = 1.0, value: float = 0.0) -> Array:
    return np.where((x > threshold) | np.isnan(x), x, value)


@activation("elu")
def elu(x: Array, *, alpha: float = 1.0) -> Array:
    return np.where(x < 0, alpha * np.expm1(x), x)


@activation("selu")
def selu(
    x: Array, *, scale: float = 1.0507009873554805, alpha: float = 1.6732632423543772
) -> Array:
    return scale * elu(x, alpha=alpha)


@activation("celu")
def celu(x: Array, *, alpha: float = 1.0) -> Array:
    return np.maximum(x, 0) + np.minimum(0, alpha * np.expm1(x / alpha))


@activation("gelu")
def gelu(x: Array, *, approximate: bool = False) -> Array:
    if approximate:
        return x * sigmoid(math.sqrt(8 / math.pi) * x * (1 + 0.044715 * x * x))
    return x * (1 + erf(x * math.sqrt(0.5))) / 2


@activation("silu", "swish", takes_complex=True)
def swish(x: Array, *, beta: float = 1.0) -> Array:
    return x * sigmoid(beta * x)


@activation("swiglu")
def swiglu(x: Array, y: Array | None = None) -> Array:
    gate, value = np.split(x, 2, axis=-1) if y is None else (x, y)
    return swish(gate) * value


@activation("hardsigmoid")
def hardsigmoid(x: Array, *, slope: float = 0.2, offset: float = 0.5) -> Array:
    return np.clip(slope * x + offset, 0, 1)


@activation("hardswish", takes_complex=True)
def hardswish(
    x: Array, *, threshold: float = 6.0, scale: float = 6.0, offset: float = 3.0
) -> Array:
    gate = x + offset
    return x * np.select([gate.real < 0, gate.real > threshold], [0, threshold], gate) / scale


@activation("softplus", takes_complex=True)
def softplus(x: Array, *, beta: float = 1.0, threshold: float = 20.0) -> Array:
    return np.where(beta * x.real > threshold, x, _log1p_exp(beta * x) / beta)


def _log1p_exp(x: Array) -> Array:
    return np.log(1 + np.exp(x)) if np.iscomplexobj(x) else np.logaddexp(0, x)


@activation("soft_relu")
def soft_relu(x: Array, *, threshold: float = 40.0) -> Array:
    return np.logaddexp(0, np.clip(x, -threshold, threshold))


@activation("logsigmoid", takes_complex=True)
def logsigmoid(x: Array) -> Array:
    return -_log1p_exp(-x)


@activation("mish")
def mish(x: Array, *, lambda_: float = 20.0) -> Array:
    return x * np.tanh(softplus(x, threshold=lambda_))


@activation("softsign", takes_complex=True)
def softsign(x: Array) -> Array:
    return x / (1 + np.abs(x))


@activation("stanh", takes_complex=True)
def stanh(x: Array, *, scale_a: float = 0.67, scale_b: float = 1.7159) -> Array:
    return scale_b * np.tanh(scale_a * x)


@activation("tanh_shrink")
def tanh_shrink(x: Array) -> Array:
    return x - np.tanh(x)


@activation("hardshrink")
def hardshrink(x: Array, *, threshold: float = 0.5, keep_threshold: bool = True) -> Array:
    return x * (np.abs(x) >= threshold if keep_threshold else np.abs(x) > threshold)


@activation("softshrink")
def softshrink(x: Array, *, threshold: float = 0.5) -> Array:
    return np.sign(x) * np.maximum(np.abs(x) - threshold, 0)


@activation("softmax")
def softmax(x: Array, *, axis: int = -1) -> Array:
    powers = np.exp(_below_maximum(x, axis))
    return powers / powers.sum(axis, keepdims=True)


@activation("log_softmax")
def log_softmax(x: Array, *, axis: int = -1) -> Array:
    shifted = _below_maximum(x, axis)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def _below_maximum(x: Array, axis: int) -> Array:
    return x - x.max(axis, keepdims=True, initial=-np.inf)


@computes("dropout", keeps_lod="x")
def dropout(
    x: Array,
    seed_tensor: Any = None,
    p: float = 0.5,
    *,
    mode: Literal["downgrade_in_infer", "upscale_in_train"] = "downgrade_in_infer",
    seed: int = 0,
    fix_seed: bool = False,
) -> Array:
    return x * x.dtype.type(1 - p) if mode == "downgrade_in_infer" else x
