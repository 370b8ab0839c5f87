"""Random tensors. They have Paddle's distributions, but never its numbers."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64, Array, DType
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.tensor.creation import with_size


def new_generator(seed: int = 0) -> np.random.Generator:
    return np.random.default_rng(abs(seed) or None)


def _as_complex(parts: Array, dtype: DType) -> Array:
    return np.asarray(parts[0] + 1j * parts[1], dtype)


@computes("uniform", takes_complex=True)
def uniform(
    shape: Sequence[int] = (),
    min: float = -1.0,
    max: float = 1.0,
    *,
    dtype: DType = FLOAT32,
    seed: int = 0,
) -> Array:
    if dtype.kind == "c":
        return _as_complex(new_generator(seed).uniform(min, max, (2, *shape)), dtype)
    return new_generator(seed).uniform(min, max, tuple(shape)).astype(dtype)


@computes("gaussian", takes_complex=True)
def gaussian(
    shape: Sequence[int] = (),
    *,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DType = FLOAT32,
) -> Array:
    if dtype.kind == "c":
        return _as_complex(new_generator(seed).normal(mean, std * 0.5**0.5, (2, *shape)), dtype)
    return new_generator(seed).normal(mean, std, tuple(shape)).astype(dtype)


@computes("randint")
def randint(
    shape: Sequence[int] = (), *, low: int = 0, high: int, dtype: DType = INT64, seed: int = 0
) -> Array:
    return new_generator(seed).integers(low, high, tuple(shape)).astype(dtype)


@computes("bernoulli")
def bernoulli(x: Array) -> Array:
    return (new_generator().random(x.shape) < x).astype(x.dtype)


@computes("multinomial")
def multinomial(x: Array, num_samples: int = 1, *, replacement: bool = False) -> Array:
    generator, rows = new_generator(), np.atleast_2d(x).astype(np.float64)
    drawn = [generator.choice(len(p), num_samples, replacement, p / p.sum()) for p in rows]
    return np.array(drawn, INT64).reshape(*x.shape[:-1], num_samples)


@computes("uniform_random_batch_size_like")
def uniform_batch_size_like(
    input: Array,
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
) -> Array:
    require(diag_num == 0, f"diag_num = {diag_num} is not supported, only 0")
    sizes = with_size(shape, output_dim_idx, input.shape[input_dim_idx])
    return uniform(sizes, min, max, dtype=dtype, seed=seed)


@computes("gaussian_random_batch_size_like")
def gaussian_batch_size_like(
    input: Array,
    *,
    shape: Sequence[int],
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DType = FLOAT32,
) -> Array:
    sizes = with_size(shape, output_dim_idx, input.shape[input_dim_idx])
    return gaussian(sizes, mean=mean, std=std, seed=seed, dtype=dtype)
