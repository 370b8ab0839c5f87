"""Samples of distributions that ONNX lacks, from NumPy's own samplers."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64, Array, DType
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._dtypes import on_floats
from paddleops.converter.reference.elementwise.activations import softmax
from paddleops.converter.reference.tensor.random import gaussian, new_generator, uniform


@computes("uniform_inplace", keeps_lod="x")
def uniform_inplace(
    x: Array,
    *,
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
    diag_num: int = 0,
    diag_step: int = 0,
    diag_val: float = 1.0,
) -> Array:
    require(diag_num == 0, f"diag_num = {diag_num} is not supported, only 0")
    return uniform(x.shape, min, max, dtype=x.dtype, seed=seed)


@computes("gaussian_inplace", keeps_lod="x")
def gaussian_inplace(x: Array, *, mean: float = 0.0, std: float = 1.0, seed: int = 0) -> Array:
    return gaussian(x.shape, mean=mean, std=std, seed=seed, dtype=x.dtype)


@computes("truncated_gaussian_random")
def truncated_gaussian(
    *,
    shape: Sequence[int],
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    a: float | None = None,
    b: float | None = None,
    dtype: DType = FLOAT32,
) -> Array:
    require(std > 0, "std must be above 0")
    normal = NormalDist(mean, std)
    low, high = mean - 2 * std if a is None else a, mean + 2 * std if b is None else b
    shares = new_generator(seed).uniform(normal.cdf(low), normal.cdf(high), tuple(shape))
    samples = [normal.inv_cdf(p) if 0 < p < 1 else (p - 0.5) * np.inf for p in shares.flat]
    return np.clip(samples, low, high).reshape(shape).astype(dtype)


@computes("exponential", keeps_lod="x")
@on_floats
def exponential(x: Array, *, lam: float = 1.0) -> Array:
    require(lam > 0, "the rate must be above 0")
    return new_generator().exponential(1 / lam, x.shape)


@computes("gumbel_softmax", keeps_lod="x")
@on_floats
def gumbel_softmax(
    x: Array, *, temperature: float = 1.0, hard: bool = False, axis: int = -1
) -> Array:
    require(temperature > 0, "the temperature must be above 0")
    if x.ndim == 0:
        return np.ones(())
    noisy = x + new_generator().gumbel(size=x.shape)
    if hard:
        return noisy == noisy.max(axis, keepdims=True, initial=-np.inf)
    return softmax(noisy / temperature, axis=axis)


@computes("standard_gamma", keeps_lod="x")
@on_floats
def standard_gamma(x: Array) -> Array:
    return np.maximum(new_generator().standard_gamma(x), np.finfo(x.dtype).smallest_normal)


@computes("dirichlet")
def dirichlet(alpha: Array) -> Array:
    generator, rows = new_generator(), alpha.reshape(-1, alpha.shape[-1])
    return np.reshape([generator.dirichlet(row) for row in rows], alpha.shape).astype(alpha.dtype)


@computes("poisson", keeps_lod="x")
@on_floats
def poisson(x: Array) -> Array:
    require((x >= 0).all(), "a rate is below 0")
    return new_generator().poisson(x)


@computes("binomial")
def binomial(count: Array, prob: Array) -> Array:
    trials = np.maximum(count, 0).astype(INT64)
    return np.asarray(new_generator().binomial(trials, np.clip(prob, 0, 1)), INT64)
