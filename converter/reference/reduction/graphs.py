"""Message passing on a graph that is given as a list of edges."""

from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_in_range
from paddleops.converter.reference.reduction.unique import Pooling, pool_groups

Message = Literal["ADD", "MUL"]


@computes("send_u_recv")
def send_u_recv(
    x: Array, src_index: Array, dst_index: Array, out_size: int = 0, *, reduce_op: Pooling = "SUM"
) -> Array:
    return _receive(_rows(x, src_index), dst_index, out_size if out_size > 0 else len(x), reduce_op)


@computes("send_ue_recv")
def send_ue_recv(
    x: Array,
    y: Array,
    src_index: Array,
    dst_index: Array,
    out_size: int = 0,
    *,
    message_op: Message = "ADD",
    reduce_op: Pooling = "SUM",
) -> Array:
    require(len(y) == src_index.size, "Y needs a row for each edge")
    messages = _combine(_rows(x, src_index), y, message_op)
    return _receive(messages, dst_index, out_size if out_size > 0 else len(x), reduce_op)


@computes("send_uv")
def send_uv(
    x: Array, y: Array, src_index: Array, dst_index: Array, *, message_op: Message = "ADD"
) -> Array:
    require(src_index.size == dst_index.size, "each edge needs two ends")
    return _combine(_rows(x, src_index), _rows(y, dst_index), message_op)


def _rows(x: Array, index: Array) -> Array:
    require_in_range(index, len(x), negative=False)
    return x[index.ravel()]


def _combine(a: Array, b: Array, message_op: Message) -> Array:
    """With the edges last, NumPy's broadcasting is Paddle's."""
    function = np.add if message_op == "ADD" else np.multiply
    return np.moveaxis(function(np.moveaxis(a, 0, -1), np.moveaxis(b, 0, -1)), -1, 0)


def _receive(messages: Array, dst_index: Array, count: int, pooling: Pooling) -> Array:
    require_in_range(dst_index, count, negative=False)
    return pool_groups(messages, dst_index.ravel(), count, pooling)


@computes("reindex_graph")
def reindex_graph(
    x: Array,
    neighbors: Array,
    count: Array,
    hashtable_value: Array | None,
    hashtable_index: Array | None,
) -> tuple[Array, ...]:
    require(x.size > 0, "X must not be empty")
    require(count.size % x.size == 0, "Count needs a number for each node")
    require((count >= 0).all(), "Count must not be negative")
    require(count.sum() == neighbors.size, "Count must add up to the number of neighbors")
    nodes, sources = x.ravel().tolist(), neighbors.ravel().tolist()
    targets = np.repeat(np.resize(x, count.size), count.ravel()).tolist()
    numbers = {node: place for place, node in enumerate(nodes)}
    for node in sources:
        if node not in numbers:
            numbers[node] = len(nodes)
            nodes.append(node)
    results = [numbers[node] for node in sources], [numbers[node] for node in targets], nodes
    return tuple(np.array(each, x.dtype) for each in results)
