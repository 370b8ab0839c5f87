"""Keep equal elements in order, as ONNX demands, in runtimes whose TopK does not.

More TopKs put the indices right. Their keys all differ, and fit in 32 bits.
"""

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.graph.emit import emit, op
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.shapes import (
    arange,
    cast,
    maximum,
    move_axis,
    numbers_of,
    slice_axis,
)
from paddleops.converter.workarounds.ort_empty_tensors import pad_empty

# Long rows are ordered by two digits of the index in turn, which serves a million elements.
_BASE = 1024
_INT32_END = 2**31


def stabilize_top_k(traced: Traced) -> Traced:
    has_top_k = any(node.op_type == "TopK" for node in traced.nodes)
    return replay(traced, _stable) if has_top_k else traced


def _stable(step: Step) -> Results | None:
    node = step.node
    if node.op_type != "TopK":
        return None
    axis, (wanted,) = node.attributes.get("axis", -1), numbers_of(node.operands[1])
    x = move_axis(node.operands[0], axis, -1)
    is_whole = wanted == x.shape[-1]
    # With a count of 0, OpenVINO gives the results of the run before.
    x, count = pad_empty(x, x.rank - 1), maximum(wanted, 1)
    values, indices = _top(x, count, node.attributes.get("largest", 1))
    if step.results[1] is not None:
        if not is_whole:
            indices = _first_of_last_tie(x, values, indices)
        if count != 1:
            indices = _ties_in_order(values, indices, x.shape[-1])
    cut = [y if count is wanted else slice_axis(y, 0, wanted, -1) for y in (values, indices)]
    return [move_axis(y, -1, axis) for y in cut]


def _top(x: Value, count: Dim, largest: int = 0) -> tuple[Value, ...]:
    shapes = [[*x.shape[:-1], count]] * 2
    return emit("TopK", [x, [count]], {"largest": largest}, shapes=shapes, pinned=True)


def _first_of_last_tie(x: Value, values: Value, indices: Value) -> Value:
    """Of the elements that equal the last value, only some may have room: the first ones."""
    size, count = x.shape[-1], values.shape[-1]
    last = slice_axis(values, count - 1, count, -1)
    places, _ = _top(op.Where(op.Equal(x, last), arange(size), cast(size, INT64)), count)
    is_tied = op.Equal(values, last)
    nth = op.Max(op.CumSum(cast(is_tied, INT64), x.rank - 1) - 1, 0)
    return op.Where(is_tied, op.GatherElements(places, nth, axis=-1), indices, shape=values.shape)


def _ties_in_order(values: Value, indices: Value, size: Dim) -> Value:
    count = values.shape[-1]
    if isinstance(size, int) and size * (count if isinstance(count, int) else size) < _INT32_END:
        return _sorted_within_ties(values, indices, indices, size)[1]
    keys, indices = _sorted_within_ties(values, indices, indices // _BASE, size // _BASE + 1)
    return _sorted_within_ties(keys, indices, indices % _BASE, _BASE)[1]


def _sorted_within_ties(
    values: Value, indices: Value, digits: Value, base: Dim
) -> tuple[Value, Value]:
    """The indices by their digits within each run of equal values, and the keys that did it."""
    count = values.shape[-1]
    before = op.Gather(values, op.Max(arange(count) - 1, 0), axis=-1)
    runs = op.CumSum(cast(~op.Equal(values, before), INT64), values.rank - 1)
    keys, order = _top(runs * base + digits, count)
    return keys, op.GatherElements(indices, order, axis=-1, shape=values.shape)
