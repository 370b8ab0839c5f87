"""Activation functions, softmax and dropout."""

from typing import Any, Literal

import numpy as np

from paddleops.converter.dtypes import Array
from paddleops.converter.reference import computes
from paddleops.converter.reference.operands import on_floats


@computes("relu", keeps_lod="x")
def relu(x: Array) -> Array:
    return np.maximum(x, x.dtype.type(0))


@computes("sigmoid", keeps_lod="x")
@on_floats
def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


@computes("tanh", keeps_lod="x")
@on_floats
def tanh(x: Array) -> Array:
    return np.tanh(x)


@computes("softmax", keeps_lod="x")
@on_floats
def softmax(x: Array, *, axis: int = -1) -> Array:
    powers = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
    return powers / powers.sum(axis, keepdims=True)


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
