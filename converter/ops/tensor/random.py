"""Random tensors. They have Paddle's distributions, but never its numbers."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from onnx import TensorProto

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT64, DType, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.tensor.creation import full_, shape_like
from paddleops.converter.toolkit import Dim, Scalar, Value, cast, emit, op, reshape, unsqueeze

_LEAST_STRETCH = 1 << 16


def _template(shape: Sequence[Dim], dtype: DType) -> Value:
    require(is_float(dtype), f"the dtype must be a float one, not {dtype}")
    return full_(shape=shape, dtype=FLOAT64 if dtype == FLOAT64 else FLOAT32)


def _may_share_stream(seed: int) -> bool:
    """ONNX Runtime seeds a node by its number, and each Loop or If counts its nodes afresh."""
    return seed == 0 and current().scope.parent is not None


def draw_uniform(shape: Sequence[Dim], dtype: DType = FLOAT64, seed: int = 0) -> Value:
    """Samples from [0, 1), in float32 or float64. To Paddle, a seed of 0 is none."""
    template = _template(shape, dtype)
    if not _may_share_stream(seed):
        return op.RandomUniformLike(template, seed=seed or None, shape=shape)
    # The fractions of two different large multiples of one number are as good as independent.
    drawn = op.RandomUniformLike(_template(shape, FLOAT64), shape=shape)
    stretched = drawn * (_LEAST_STRETCH + drawn.node.serial)
    below_one = 1 - float(np.finfo(template.dtype).epsneg)
    return op.Min(cast(stretched - op.Floor(stretched), template.dtype), below_one)


def draw_normal(shape: Sequence[Dim], dtype: DType = FLOAT64, seed: int = 0) -> Value:
    if not _may_share_stream(seed):
        return op.RandomNormalLike(_template(shape, dtype), seed=seed or None, shape=shape)
    # Box and Muller's method.
    radius = op.Sqrt(op.Log(1 - draw_uniform(shape, dtype)) * -2)
    return radius * op.Sin(draw_uniform(shape, dtype) * (2 * np.pi))


@lowers("uniform", random=True, on_complex=overloads.sampled)
def uniform(
    shape: Sequence[Dim] = (),
    min: Scalar = -1.0,
    max: Scalar = 1.0,
    *,
    dtype: DType = FLOAT32,
    seed: int = 0,
) -> Value:
    unit = draw_uniform(shape, dtype, seed)
    low, high = cast(min, unit.dtype), cast(max, unit.dtype)
    return cast(unit * (high - low) + low, dtype)


@lowers("gaussian", random=True, on_complex=partial(overloads.sampled, spread="std"))
def gaussian(
    shape: Sequence[Dim] = (),
    *,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DType = FLOAT32,
) -> Value:
    return cast(draw_normal(shape, dtype, seed) * std + mean, dtype)


@lowers("randint", random=True)
def randint(
    shape: Sequence[Dim] = (), *, low: int = 0, high: int, dtype: DType = INT64, seed: int = 0
) -> Value:
    require(low < high, f"low, {low}, must be below high, {high}")
    unit = draw_uniform(shape, FLOAT64, seed)
    return cast(cast(unit * (high - low), INT64) + low, dtype)


@lowers("bernoulli", random=True)
def bernoulli(x: Value) -> Value:
    unit = draw_uniform(x.shape, x.dtype)
    return cast(unit < cast(x, unit.dtype), x.dtype)


@lowers("multinomial", random=True, near_zero="magnifies")
def multinomial(x: Value, num_samples: int = 1, *, replacement: bool = False) -> Value:
    require(x.rank in (1, 2), f"X must have rank 1 or 2, not {x.rank}")
    require(num_samples > 0, f"num_samples must be at least 1, not {num_samples}")
    shape = [*x.shape[:-1], num_samples]
    logits = cast(op.Log(x), FLOAT32)
    if replacement and _may_share_stream(0):
        totals = op.CumSum(cast(x, FLOAT64), -1)
        marks = draw_uniform(shape) * op.Gather(totals, [-1], axis=-1)
        is_passed = unsqueeze(totals, -2) <= unsqueeze(marks, -1)
        return op.ReduceSum(cast(is_passed, INT64), [-1], keepdims=0)
    if replacement:
        rows = reshape(logits, [-1, x.shape[-1]])
        drawn = op.Multinomial(rows, sample_size=num_samples, dtype=TensorProto.INT64)
        return reshape(drawn, shape)
    # The largest logits, after Gumbel noise, are a sample without replacement.
    keys = logits - op.Log(-op.Log(uniform(x.shape, 1e-30, 1 - 1e-7)))
    return emit("TopK", [keys, [num_samples]], shapes=[shape, shape])[1]


@lowers("uniform_random_batch_size_like", random=True)
def uniform_batch_size_like(
    input: Value,
    *,
    shape: Sequence[int],
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
    diag_num: int = 0,
    diag_step: int = 0,
    diag_val: float = 1.0,
    dtype: DType = FLOAT32,
) -> Value:
    require(diag_num == 0, f"diag_num = {diag_num} is not supported, only 0")
    sizes = shape_like(input, shape, input_dim_idx, output_dim_idx)
    return uniform(sizes, min, max, dtype=dtype, seed=seed)


@lowers("gaussian_random_batch_size_like", random=True)
def gaussian_batch_size_like(
    input: Value,
    *,
    shape: Sequence[int],
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DType = FLOAT32,
) -> Value:
    sizes = shape_like(input, shape, input_dim_idx, output_dim_idx)
    return gaussian(sizes, mean=mean, std=std, seed=seed, dtype=dtype)
