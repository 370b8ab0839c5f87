"""Attention: `softmax(q @ k * scale + mask) @ v`, for [batch, heads, steps, width] or no heads."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

from paddleops.converter.base.dtypes import FLOAT32, INT64
from paddleops.converter.graph.emit import op, vector
from paddleops.converter.graph.pattern import ANY, number_in, one_of, pat, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.passes.optimize.merge_transposes import transpose_once
from paddleops.converter.toolkit.control.flow import branch
from paddleops.converter.toolkit.shapes import cast, product, squeeze, transpose, unsqueeze

_RESULT = var.weights(pat.Softmax(var.scores, axis=var.axis)) @ var.v
_SCALED = one_of(("Div", "Mul"), var.x, var.number.where(number_in))
_HIDDEN = pat.Where(var.is_hidden, -math.inf, var.x)
_MOST_STEPS = 3  # between the product and the Softmax
# Below this a mask is near the lowest float32, and absorbs any score.
_HUGE_MASK = -1e37


@dataclass(frozen=True)
class _Scores:
    q: Value
    k: Value  # transposed, as the product takes it
    scale: float
    # Floats that are added, and bools that hide a key.
    masks: tuple[Value, ...] = ()
    steps: tuple[Value, ...] = ()  # the tensors on the way

    @classmethod
    def of(cls, y: Value, depth: int = 0) -> "_Scores | None":
        if depth > _MOST_STEPS or y.dtype != FLOAT32:
            return None
        if (found := (var.q @ var.k).match(y.node)) is not None:
            q, scale = _unscale(found["q"])
            return cls(q, found["k"], scale, steps=(y,))
        x, scale = _unscale(y)
        if x != y:
            inner = cls.of(x, depth + 1)
            if inner is None or inner.masks:
                return None
            return replace(inner, scale=inner.scale * scale, steps=(*inner.steps, y))
        orders: list[list[Value]] = []
        if (found := _HIDDEN.match(y.node)) is not None:
            orders = [[found["x"], found["is_hidden"]]]
        elif (ANY + ANY).match(y.node) is not None:
            orders = [y.node.operands, y.node.operands[::-1]]
        for x, mask in orders:
            if inner := cls.of(x, depth + 1):
                return replace(inner, masks=(*inner.masks, mask), steps=(*inner.steps, y))
        return None

    def mask(self) -> Value | None:
        hidden = cast(-math.inf, FLOAT32)
        terms = [x if x.dtype == FLOAT32 else op.Where(x, hidden, 0) for x in self.masks]
        return reduce(add, terms) if terms else None


def _unscale(y: Value) -> tuple[Value, float]:
    """The tensor before a positive constant factor, if there is one, and the factor."""
    found = _SCALED.match(y.node)
    if found is None or found["x"].dims is None or found["x"].dims != y.dims:
        return y, 1.0
    number = number_in(found["number"]) or 0
    scale = number if y.node.op_type == "Mul" else 1 / number
    return (found["x"], scale) if 1e-6 < scale < 1e6 else (y, 1.0)


def _match(scores: Value, axis: int, v: Value) -> _Scores | None:
    found = _Scores.of(scores)
    if found is None or any(x.dims is None for x in (found.q, found.k, v, *found.masks)):
        return None
    ranks = {found.q.rank, found.k.rank, v.rank}
    if ranks not in ({3}, {4}) or any(mask.rank > v.rank for mask in found.masks):
        return None
    return found if axis in (-1, v.rank - 1) else None


@rewrites(_RESULT, when=_match)
def attention(step: Step, weights: Value, scores: Value, axis: int, v: Value) -> Value | None:
    found = _match(scores, axis, v)
    if found is None or any(step.readers[x] > 1 for x in (weights, *found.steps)):
        return None
    return _attend(found, v) if all(_is_cheap(x, step) for x in found.masks) else None


def _is_cheap(mask: Value, step: Step) -> bool:
    """Preparing a mask takes several passes over it, so heads or layers must share it."""
    return mask.shape[-3:-2] in ((), (1,)) or bool(mask.weight) or step.readers[mask] > 1


@rewrites(pat.Where(pat.Equal(pat.ReduceMax(var.scores, -1, keepdims=1), -math.inf), 0, _RESULT))
def attention_or_zeros(step: Step, scores: Value, axis: int, v: Value) -> Value | None:
    """In Paddle's fused ops, a query that may see no key gives zeros."""
    found = _match(scores, axis, v)
    if found is None or not all(_is_cheap(x, step) for x in found.masks):
        return None
    if (mask := found.mask()) is None or not mask.rank or (y := _attend(found, v)) is None:
        return None
    return op.Where(op.Equal(op.ReduceMax(mask, [-1], keepdims=1), -math.inf), 0, y)


def _attend(scores: _Scores, v: Value) -> Value | None:
    rank, mask = v.rank, scores.mask()
    swap = [*range(rank - 2), rank - 1, rank - 2]
    q, k = scores.q, transpose_once(scores.k, swap)
    if mask is not None:
        mask = _keep_masked_rows(unsqueeze(mask, *range(rank - mask.rank)))

    def fused() -> list[Value]:
        operands = [q, k, v]
        if mask is not None:
            sizes = [q.shape[-2], k.shape[-2]]
            operands.append(op.Expand(mask, sizes, shape=[*mask.shape[:-2], *sizes]))
        if rank == 4:
            return [op.Attention(*operands, scale=scores.scale, shape=shape)]
        return [squeeze(op.Attention(*(unsqueeze(x, 0) for x in operands), scale=scores.scale), 0)]

    def plain() -> list[Value]:
        y = q @ transpose(k, swap) * scores.scale
        return [op.Softmax(y if mask is None else y + mask, axis=-1) @ v]

    shape = [*q.shape[:-1], v.shape[-1]]
    fits = _fits(q, k, v, mask)
    return None if fits is False else branch(fits, fused, plain)[0]


def _keep_masked_rows(mask: Value) -> Value:
    """ONNX Runtime gives zeros for a row that is all -inf, or all the lowest float32.

    A Softmax gives NaN for the first, and equal weights for the second.
    """
    raised = op.Where(mask < _HUGE_MASK, mask / 4, mask)
    return raised + op.ReduceMax(mask, [-1], keepdims=1) * 0


def _fits(q: Value, k: Value, v: Value, mask: Value | None) -> Value | bool:
    """The kernel takes no empty axis, and broadcasts nothing but the mask."""
    pairs = [*zip(q.shape[:-2] * 2, k.shape[:-2] + v.shape[:-2], strict=True)]
    if mask is not None:
        sizes = zip(mask.shape, (*q.shape[:-1], k.shape[-2]), strict=True)
        pairs += [(_unless_one(own, size), size) for own, size in sizes]
    # Each of these must be 0.
    faults: list[Dim] = [a - b for a, b in pairs if a != b]
    lengths = dict.fromkeys([*q.shape, k.shape[-2], v.shape[-1]])
    if 0 in lengths or any(isinstance(fault, int) for fault in faults):
        return False
    if unknown := [size for size in lengths if isinstance(size, Value)]:
        faults.append(cast(op.Equal(product(unknown), 0), INT64))
    return op.Equal(op.ReduceL1(vector(faults), keepdims=0), 0) if faults else True


def _unless_one(own: Dim, size: Dim) -> Dim:
    if own in (1, size):
        return size
    return own if isinstance(own, int) else op.Where(op.Equal(own, 1), size, own)
