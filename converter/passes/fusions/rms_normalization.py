"""RMSNormalization: a tensor over the root of its mean square, and then times a weight."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.pattern import ANY, near, number_in, one_of, pat, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Value

_X = var.x.where(lambda x: x.dtype == FLOAT32 and x.dims)
_SQUARE = var.square(one_of(("Mul", "Pow"), _X, ANY))
_ROOT = pat.Sqrt(var.mean(pat.ReduceMean(_SQUARE, var.axes)) + var.epsilon)
_SQUARES = (_X * _X, pat.Pow(_X, near(2)))


def _sizes(x: Value, square: Value, mean: Value, axes: Value, epsilon: Value) -> list[int] | None:
    """Those of the normalised axes, which must be the last."""
    if all(pattern.match(square.node) is None for pattern in _SQUARES) or axes.constant is None:
        return None
    if number_in(epsilon) is None or epsilon.rank > x.rank:
        return None
    named = sorted(axis % x.rank for axis in axes.constant.tolist())
    first = x.rank - len(named)
    sizes = [size for size in x.shape[first:] if isinstance(size, int) and size]
    is_trailing = named == list(range(first, x.rank)) and len(sizes) == len(named)
    return sizes if is_trailing and mean.node.attributes.get("keepdims", 1) else None


def _normalize(x: Value, square: Value, mean: Value, axes: Value, epsilon: Value) -> Value | None:
    if not (sizes := _sizes(x, square, mean, axes, epsilon)):
        return None
    ones = np.ones(sizes, FLOAT32)
    return op.RMSNormalization(x, ones, axis=-len(sizes), epsilon=number_in(epsilon))


@rewrites(_X / _ROOT, when=_sizes)
def rms_by_quotient(
    x: Value, square: Value, mean: Value, axes: Value, epsilon: Value
) -> Value | None:
    return _normalize(x, square, mean, axes, epsilon)


@rewrites(_X * pat.Reciprocal(_ROOT), when=_sizes)
def rms_by_reciprocal(
    x: Value, square: Value, mean: Value, axes: Value, epsilon: Value
) -> Value | None:
    return _normalize(x, square, mean, axes, epsilon)


@rewrites(var.y(pat.RMSNormalization(var.x, var.scale)) * var.weight)
def rms_with_weight(step: Step, y: Value, x: Value, scale: Value, weight: Value) -> Value | None:
    if step.readers[y] > 1 or not weight.weight or weight.dims != scale.dims:
        return None
    return emit_again(y.node, [x, scale * weight])
