"""NumPy forms of the ONNX ops that are computed at conversion when their inputs are constants.

Random ops and DequantizeLinear must never be listed.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from onnx import helper

from paddleops.converter.base.dtypes import Array, is_integer
from paddleops.converter.base.errors import RunError


def evaluate(op_type: str, inputs: Sequence[Array | None], attributes: Mapping[str, Any]) -> Array:
    try:
        with np.errstate(all="ignore"):
            return np.asarray(FOLDS[op_type](*inputs, **attributes))
    except (IndexError, ValueError) as error:
        raise RunError(f"{op_type} fails on its constant operands: {error}") from error


def _require_divisor(y: Array) -> None:
    if is_integer(y.dtype) and not y.all():
        raise RunError("an integer is divided by zero")


def _divide(x: Array, y: Array) -> Array:
    if not is_integer(x.dtype):
        return x / y
    _require_divisor(y)
    return (x - np.fmod(x, y)) // y


def _modulo(x: Array, y: Array, fmod: int = 0) -> Array:
    _require_divisor(y)
    return np.fmod(x, y) if fmod else np.mod(x, y)


def _reshape(x: Array, shape: Array, allowzero: int = 0) -> Array:
    sizes = [x.shape[i] if size == 0 and not allowzero else size for i, size in enumerate(shape)]
    return x.reshape(sizes)


def _slice(
    x: Array, starts: Array, ends: Array, axes: Array | None = None, steps: Array | None = None
) -> Array:
    index = [slice(None)] * x.ndim
    for i, axis in enumerate(range(len(starts)) if axes is None else axes):
        # Stepping backwards from before the start, ONNX gives element 0 and Python nothing.
        start = max(int(starts[i]), -x.shape[axis])
        index[axis] = slice(start, int(ends[i]), 1 if steps is None else int(steps[i]))
    return x[tuple(index)]


def _range(start: Array, limit: Array, delta: Array) -> Array:
    count = max(int(-((start - limit) // delta)), 0)
    return start + np.arange(count, dtype=start.dtype) * delta


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    def fold(
        x: Array, axes: Array | None = None, keepdims: int = 1, noop_with_empty_axes: int = 0
    ) -> Any:
        named = () if axes is None else tuple(axes)
        axis = named if named or noop_with_empty_axes else None
        return function(x, axis=axis, keepdims=bool(keepdims))

    return fold


# These only move the elements of their first input (Concat, of all its inputs).
DATA_MOVEMENT: dict[str, Callable[..., Any]] = {
    "Concat": lambda *xs, axis: np.concatenate(xs, axis),
    "Expand": lambda x, shape: np.broadcast_to(x, np.broadcast_shapes(x.shape, tuple(shape))),
    "Gather": lambda x, indices, axis=0: np.take(x, indices, axis),
    "Identity": lambda x: x,
    "Reshape": _reshape,
    "Slice": _slice,
    "Squeeze": lambda x, axes=None: np.squeeze(x, None if axes is None else tuple(axes)),
    "Tile": np.tile,
    "Transpose": lambda x, perm=None: np.transpose(x, perm),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, tuple(axes.flat)),
}

FOLDS: dict[str, Callable[..., Any]] = {
    **DATA_MOVEMENT,
    "Abs": np.abs,
    "Add": np.add,
    "And": np.logical_and,
    "Cast": lambda x, to: x.astype(helper.tensor_dtype_to_np_dtype(to)),
    "Ceil": np.ceil,
    "Cos": np.cos,
    "Div": _divide,
    "Equal": np.equal,
    "Exp": np.exp,
    "Floor": np.floor,
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Log": np.log,
    "MatMul": np.matmul,
    "Max": lambda *xs: reduce(np.maximum, xs),
    "Min": lambda *xs: reduce(np.minimum, xs),
    "Mod": _modulo,
    "Mul": np.multiply,
    "Neg": np.negative,
    "Not": np.logical_not,
    "Or": np.logical_or,
    "Pow": np.power,
    "Range": _range,
    "Reciprocal": np.reciprocal,
    "ReduceMax": _reduction(np.max),
    "ReduceMin": _reduction(np.min),
    "ReduceProd": _reduction(np.prod),
    "ReduceSum": _reduction(np.sum),
    "Round": np.rint,
    "Sign": np.sign,
    "Sin": np.sin,
    "Sqrt": np.sqrt,
    "Sub": np.subtract,
    "Where": np.where,
    "Xor": np.logical_xor,
}
