"""TopK for TensorRT, which limits K and promises no order for equal elements."""

import numpy as np

from paddleops.converter.base.dtypes import INT32, INT64, is_float
from paddleops.converter.graph.emit import constant, emit, op, with_shape
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.prefix_scan import shift_right
from paddleops.converter.toolkit.shapes import (
    arange,
    broadcast_to,
    cast,
    minimum,
    move_axis,
    numbers_of,
    slice_axis,
)
from paddleops.converter.workarounds.tensorrt.operators import LARGEST_K, largest_k
from paddleops.converter.workarounds.tensorrt.rules import running_sum


def replace_top_k(traced: Traced) -> Traced:
    """A pass, since a rule would miss the pinned nodes, and meet the TopKs that it emits."""
    has_any = any(node.op_type == "TopK" for node in traced.nodes)
    return replay(traced, _top_k) if has_any else traced


def _top_k(step: Step) -> Results | None:
    node = step.node
    if node.op_type != "TopK" or node.operands[0].dims is None:
        return None
    bound = largest_k(node)
    if bound <= LARGEST_K and step.results[1] is None:
        return None
    (x, k), axis = node.operands, node.attributes.get("axis", -1)
    largest, (count,) = node.attributes.get("largest", 1), numbers_of(k)
    x = move_axis(x, axis, -1)
    keys, ties = _keys_and_ties(x, largest)
    if bound <= LARGEST_K:
        order = _stable_top(keys, ties, count, int(bound), largest)
    else:
        order = slice_axis(_sorting_network(keys, ties, largest), 0, count, x.rank - 1)
    return [move_axis(y, -1, axis) for y in (_take(x, order), order)]


def _keys_and_ties(x: Value, largest: int) -> tuple[Value, Value]:
    """x without NaN, and distinct numbers below twice the length that put its equals in order.

    NaN is the greatest number: it becomes infinity, and the tie is broken in its favour.
    """
    length = x.shape[-1]
    places = arange(length, INT32)
    if not is_float(x.dtype):
        return x, broadcast_to(places, x.shape)
    is_nan = op.IsNaN(x)
    ties = op.Where(~is_nan if largest else is_nan, places + cast(length, INT32), places)
    return op.Where(is_nan, np.inf, x, shape=x.shape), with_shape(ties, x.shape)


def _take(x: Value, order: Value) -> Value:
    return op.GatherElements(x, order, axis=x.rank - 1, shape=order.shape)


def _stable_top(x: Value, ties: Value, count: Dim, bound: int, largest: int) -> Value:
    """The indices of the best. Whatever order TopK gives to equal elements, this is the same."""
    last, length = x.rank - 1, x.shape[-1]
    is_whole, count = count == length, minimum(count, bound)

    def top(keys: Value, largest: int) -> tuple[Value, ...]:
        shape = [*x.shape[:-1], count]
        return emit("TopK", [keys, [count]], {"largest": largest}, shapes=[shape, shape])

    chosen = None
    if not is_whole:
        # Choose all that beat the worst of the best, and then the first of its equals.
        worst = (op.ReduceMin if largest else op.ReduceMax)(top(x, largest)[0], [last])
        beats = x > worst if largest else x < worst
        tier = cast(~beats, INT32) + cast(~(beats | op.Equal(x, worst)), INT32)
        chosen = top(tier * cast(length * 2, INT32) + ties, 0)[1]
        if count == 1:
            return chosen
    values, order = top(x if chosen is None else _take(x, chosen), largest)
    # Number the runs of equal values, and sort within each. Equals were chosen in their order.
    starts_run = ~op.Equal(values, shift_right(values, last, 1, 0))
    runs = running_sum(with_shape(cast(starts_run, INT32), values.shape), last, bound)
    within = _take(ties, order) if chosen is None else cast(order, INT32)
    order = _take(order, top(runs * (bound * 2) + within, 0)[1])
    return order if chosen is None else _take(chosen, order)


def _sorting_network(x: Value, ties: Value, largest: int) -> Value:
    """The indices that sort the last axis, of any length: a bitonic sort, one layer a step."""
    length = x.shape[-1]
    places = arange(length)

    def step(_: Value, block: Value, stride: Value, values: Value, order: Value) -> list[Value]:
        # A merge first pairs each place with its mirror image in the block.
        mirrored = places + (block - 1) - places % block * 2
        across = places + stride - places // stride % 2 * (stride * 2)
        partners = op.Where(op.Equal(stride * 2, block), mirrored, across)
        partners = op.Where(partners < length, partners, places)
        rivals, their_order = (op.Gather(y, partners, axis=x.rank - 1) for y in (values, order))
        high, low = (rivals, values) if largest else (values, rivals)
        rival_leads = (high > low) | (~(high < low) & (their_order < order))
        swaps = op.Xor(rival_leads, partners < places)
        is_merged = op.Equal(stride, 1)
        return [
            op.Where(is_merged, block * 2, block),
            op.Where(is_merged, block, stride // 2),
            op.Where(swaps, rivals, values, shape=x.shape),
            op.Where(swaps, their_order, order, shape=x.shape),
        ]

    state = [constant(2), constant(1), x, ties]
    order = cast(loop(step, state, proceed=lambda block, *_: block < length * 2)[3], INT64)
    return op.Where(order < length, order, order - length)
