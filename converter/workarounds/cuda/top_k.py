"""CUDA's TopK reorders ties in rows of over 256, misplaces NaN, and lets padding beat an infinity.

So it is given keys that are distinct and finite. The rule is for floats. Integers are mostly
positions or lengths, so a lowering that needs their ties in order asks for that.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, INT64, is_float
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import constant, emit, op, with_shape
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Dim, Node, Value
from paddleops.converter.toolkit.control.flow import branch
from paddleops.converter.toolkit.prefix_scan import shift_right
from paddleops.converter.toolkit.shapes import arange, cast, numbers_of, unsqueeze
from paddleops.converter.workarounds import ort_empty_tensors

# For a larger count, it sorts each whole row, and that is right.
_MOST_WITH_FAULTS = 4096
_MINIMUM = pat.Where(pat.Less(var.size, var.cap), var.size, var.cap)
# Float64 has room for 2^27 such steps between a float32 and the next.
_RELATIVE_STEP = 2.0**-51
_BEYOND_FLOAT32 = 2.0**200
_LARGEST = float(np.finfo(np.float64).max)


@rewrites(pat.TopK(var.x.where(lambda x: is_float(x.dtype) and x.dims is not None), var.k))
def top_k_of_distinct_keys(node: Node, x: Value, k: Value) -> Sequence[Value]:
    return stable_top_k(x, numbers_of(k)[0], node.attributes)


def stable_top_k(x: Value, count: Dim, attributes: Mapping[str, Any]) -> list[Value]:
    """TopK's values and indices, with ties in the order of their indices, and NaN the largest."""
    axis, largest = attributes.get("axis", -1) % x.rank, attributes.get("largest", 1)
    find = _by_wider_keys if is_float(x.dtype) and x.dtype != FLOAT64 else _by_two_sorts

    def mended() -> list[Value]:
        indices = find(x, count, axis, largest)
        return [op.GatherElements(x, indices, axis=axis, shape=indices.shape), indices]

    is_sound = not _is_capped(count) and count > _MOST_WITH_FAULTS
    results = branch(is_sound, lambda: _top_k(x, count, axis, largest), mended)
    return [with_shape(y, [*x.shape[:axis], count, *x.shape[axis + 1 :]]) for y in results]


def _is_capped(count: Dim) -> bool:
    found = isinstance(count, Value) and _MINIMUM.match(count.node)
    return bool(found and found["cap"].weight and found["cap"].constant <= _MOST_WITH_FAULTS)


def _by_wider_keys(x: Value, count: Dim, axis: int, largest: int) -> Value:
    """In float64, each key is moved by its index, though never as far as the next float32."""
    keys = op.Clip(cast(x, FLOAT64), -_BEYOND_FLOAT32, _BEYOND_FLOAT32)
    keys = op.Where(op.IsNaN(x), 2 * _BEYOND_FLOAT32, keys)
    places = unsqueeze(arange(x.shape[axis], FLOAT64), *range(1, x.rank - axis))
    steps = places * (-_RELATIVE_STEP if largest else _RELATIVE_STEP)
    keys += (op.Abs(keys) + 1 / _BEYOND_FLOAT32) * steps
    return _top_k(with_shape(keys, x.shape), count, axis, largest)[1]


def _by_two_sorts(x: Value, count: Dim, axis: int, largest: int) -> Value:
    """Wide keys have no room for an index. So sort them, and then put each run of ties in order."""
    size = x.shape[axis]
    keys = op.Where(op.Abs(x) < np.inf, x, 0) if is_float(x.dtype) else x
    ranked, order = _top_k(keys, size, axis, largest)
    starts_run = ~op.Equal(ranked, shift_right(ranked, axis, 1, 0))
    runs = op.CumSum(cast(starts_run, INT64), axis)
    if is_float(x.dtype):
        # What is not finite was sorted as 0, and now moves past every run.
        tiers = (
            cast(x > _LARGEST, INT64) - cast(x < -_LARGEST, INT64) + cast(op.IsNaN(x), INT64) * 2
        )
        runs += op.GatherElements(tiers, order, axis=axis) * (size + 1) * (-1 if largest else 1)
    _, places = _top_k(with_shape(runs * size + order, x.shape), count, axis, largest=0)
    return op.GatherElements(order, places, axis=axis, shape=places.shape)


def _top_k(keys: Value, count: Dim, axis: int, largest: int) -> Sequence[Value]:
    """A node that no rule sees again, so it takes the workaround for no rows here."""
    operands, attributes = [keys, constant([count])], {"axis": axis, "largest": largest}
    plain = current().node("TopK", operands, attributes, output_count=2)
    if (no_rows := ort_empty_tensors.top_k_of_no_rows).match(plain):
        results = no_rows.replacement(plain, *operands)
        assert isinstance(results, list)
        return results
    shape = [*keys.shape[:axis], count, *keys.shape[axis + 1 :]]
    return emit("TopK", operands, attributes, shapes=[shape, shape], pinned=True)
