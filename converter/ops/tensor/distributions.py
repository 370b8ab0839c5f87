"""Samples of distributions that ONNX lacks, made from uniform and normal ones."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT64, DType
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._dtypes import on_floats
from paddleops.converter.ops.tensor.random import draw_normal, draw_uniform, gaussian, uniform
from paddleops.converter.toolkit import (
    Value,
    arange,
    axis_of,
    cast,
    fail_if,
    full,
    loop,
    op,
    squeeze,
    unsqueeze,
    with_shape,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.elementary import any_true, log1p
from paddleops.converter.toolkit.special_functions import erfinv, lgamma

# Each is accepted 19 times in 20 at least, so all fail less than once in 1e13.
_GAMMA_TRIES = 10
# The search for a count takes up to 16 steps for each standard deviation.
_LARGEST_VARIANCE = 1e9


@lowers("uniform_inplace", keeps_lod="x", random=True, reads_only_shape=True)
def uniform_inplace(
    x: Value,
    *,
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
    diag_num: int = 0,
    diag_step: int = 0,
    diag_val: float = 1.0,
) -> Value:
    require(diag_num == 0, f"diag_num = {diag_num} is not supported, only 0")
    return uniform(x.shape, min, max, dtype=x.dtype, seed=seed)


@lowers("gaussian_inplace", keeps_lod="x", random=True, reads_only_shape=True)
def gaussian_inplace(x: Value, *, mean: float = 0.0, std: float = 1.0, seed: int = 0) -> Value:
    return gaussian(x.shape, mean=mean, std=std, seed=seed, dtype=x.dtype)


@lowers("truncated_gaussian_random", random=True)
def truncated_gaussian(
    *,
    shape: Sequence[int],
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    a: float | None = None,
    b: float | None = None,
    dtype: DType = FLOAT32,
) -> Value:
    """Before Paddle 3 there are no bounds to give: they lie two deviations from the mean."""
    low, high = mean - 2 * std if a is None else a, mean + 2 * std if b is None else b
    require(std > 0 and low <= high, "std must be above 0, and the bounds in order")
    first, last = (math.erf((bound - mean) / (std * math.sqrt(2))) for bound in (low, high))
    standard = erfinv(uniform(shape, first, last, dtype=FLOAT64, seed=seed)) * math.sqrt(2)
    return cast(op.Clip(standard * std + mean, low, high), dtype)


@lowers("exponential", keeps_lod="x", random=True, reads_only_shape=True)
@on_floats
def exponential(x: Value, *, lam: float = 1.0) -> Value:
    require(lam > 0, f"the rate must be above 0, not {lam}")
    return log1p(-draw_uniform(x.shape)) / -lam


@lowers("gumbel_softmax", keeps_lod="x", random=True)
@on_floats
def gumbel_softmax(
    x: Value, *, temperature: float = 1.0, hard: bool = False, axis: int = -1
) -> Value:
    require(temperature > 0, f"the temperature must be above 0, not {temperature}")
    if x.rank == 0:
        return full([], 1, x.dtype)
    axis = axis_of(axis, x.rank)
    noisy = x - cast(op.Log(-op.Log(draw_uniform(x.shape))), x.dtype)
    if not hard:
        return op.Softmax(noisy / temperature, axis=axis)
    places = unsqueeze(arange(x.shape[axis]), *range(1, x.rank - axis))
    return op.Equal(places, op.ArgMax(noisy, axis=axis))


def _log_of_gamma_sample(alpha: Value) -> Value:
    """Marsaglia and Tsang's method for alpha + 1, then brought down to alpha."""
    alpha = cast(alpha, FLOAT64)
    shape, centre = [_GAMMA_TRIES, *alpha.shape], alpha + 2 / 3
    normal = draw_normal(shape)
    log_ratio = op.Log(1 + normal / op.Sqrt(centre * 9)) * 3
    bound = normal * normal * 0.5 + centre * (1 - op.Exp(log_ratio) + log_ratio)
    is_accepted = op.Log(draw_uniform(shape)) < bound
    first = op.ArgMax(cast(is_accepted, FLOAT32), axis=0)
    chosen = squeeze(op.GatherElements(op.Where(is_accepted, log_ratio, 0), first, axis=0), 0)
    return chosen + op.Log(centre) + op.Log(draw_uniform(alpha.shape)) / alpha


@lowers("standard_gamma", keeps_lod="x", random=True)
@on_floats
def standard_gamma(x: Value) -> Value:
    """As in Paddle, a sample never underflows to 0."""
    return op.Max(op.Exp(_log_of_gamma_sample(x)), float(np.finfo(x.dtype).smallest_normal))


@lowers("dirichlet", random=True)
def dirichlet(alpha: Value) -> Value:
    require(alpha.rank >= 1, "Alpha must have rank 1 or more")
    return cast(op.Softmax(_log_of_gamma_sample(alpha), axis=-1), alpha.dtype)


def _draw_count(
    mean: Value,
    variance: Value,
    log_mass: Callable[[Value], Value],
    ratio: Callable[[Value], Value],
) -> Value:
    """Add up the masses of the counts, from far below the mean, until they pass a uniform sample.

    `ratio(k)` is the mass of k + 1 over that of k.
    """
    message = f"the variance must be from 0 to {_LARGEST_VARIANCE:g}"
    variance = fail_if(variance, ~((variance >= 0) & (variance <= _LARGEST_VARIANCE)), message)
    reach = op.Sqrt(variance) * 8 + 20

    def is_short(count: Value, _: Value, rest: Value) -> Value:
        return (rest > 0) & (count < mean + reach)

    def advance(_: Value, count: Value, mass: Value, rest: Value) -> list[Value]:
        next_mass = mass * ratio(count)
        moves = cast(is_short(count, mass, rest), FLOAT64)
        return [count + moves, next_mass, op.Where(moves > 0, rest - next_mass, 0)]

    first = op.Max(op.Floor(mean - reach), 0)
    mass = op.Where(mean > 0, op.Exp(log_mass(first)), 1)
    state = [first, mass, draw_uniform(mean.shape) - mass]
    count, *_ = loop(advance, state, proceed=lambda *state: any_true(is_short(*state)))
    return with_shape(count, mean.shape)


@lowers("poisson", keeps_lod="x", random=True)
@on_floats
def poisson(x: Value) -> Value:
    rate = cast(x, FLOAT64)
    return _draw_count(
        rate, rate, lambda k: k * op.Log(rate) - rate - lgamma(k + 1), lambda k: rate / (k + 1)
    )


@lowers("binomial", random=True)
def binomial(count: Value, prob: Value) -> Value:
    n = op.Max(op.Floor(cast(count, FLOAT64)), 0)
    chance = op.Clip(cast(require_shape(prob, count.shape, "prob"), FLOAT64), 0, 1)
    p = op.Min(chance, 1 - chance)  # the rarer outcome is the one counted

    def log_mass(k: Value) -> Value:
        ways = lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
        return ways + k * op.Log(p) + (n - k) * log1p(-p)

    rare = _draw_count(
        n * p, n * p * (1 - p), log_mass, lambda k: (n - k) * p / ((k + 1) * (1 - p))
    )
    rare = op.Min(rare, n)
    return cast(op.Where(chance > 0.5, n - rare, rare), INT64)
