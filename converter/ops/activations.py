"""Activation functions, softmax and dropout."""

from typing import Any, Literal

from paddleops.converter.dtypes import is_float
from paddleops.converter.errors import require
from paddleops.converter.graph import Scalar, Value, axis_of, cast, op, reshape
from paddleops.converter.ops import lowers
from paddleops.converter.ops.operands import on_floats

DropoutMode = Literal["downgrade_in_infer", "upscale_in_train"]


@lowers("relu", keeps_lod="x")
def relu(x: Value) -> Value:
    return op.Relu(x) if is_float(x.dtype) else op.Where(x > 0, x, 0)


@lowers("sigmoid", keeps_lod="x")
@on_floats
def sigmoid(x: Value) -> Value:
    return op.Sigmoid(x)


@lowers("tanh", keeps_lod="x")
@on_floats
def tanh(x: Value) -> Value:
    return op.Tanh(x)


@lowers("softmax", keeps_lod="x")
@on_floats
def softmax(x: Value, *, axis: int = -1) -> Value:
    if x.dims is None:
        return op.Softmax(x, axis=axis)
    if x.rank == 0:
        return reshape(softmax(reshape(x, [1]), axis=axis), [])
    return op.Softmax(x, axis=axis_of(axis, x.rank))


@lowers("dropout", keeps_lod="x")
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
