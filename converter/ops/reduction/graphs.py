"""Message passing on a graph that is given as a list of edges."""

from typing import Literal

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.reduction.ranking import argsort
from paddleops.converter.ops.reduction.unique import Pooling, pool_groups, unique
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    cast,
    fail_if,
    maximum,
    op,
    require_equal,
    reshape,
    slice_axis,
    unsqueeze,
)
from paddleops.converter.toolkit.indices import check_on_axis, check_range, require_indices

Message = Literal["ADD", "MUL"]


@lowers("send_u_recv")
def send_u_recv(
    x: Value, src_index: Value, dst_index: Value, out_size: Dim = 0, *, reduce_op: Pooling = "SUM"
) -> Value:
    count = _receiver_count(x, out_size)
    sources, targets = _edges(src_index, dst_index, x.shape[0], count)
    targets, order = argsort(targets)
    return pool_groups(op.Gather(x, op.Gather(sources, order)), targets, count, reduce_op)


@lowers("send_ue_recv")
def send_ue_recv(
    x: Value,
    y: Value,
    src_index: Value,
    dst_index: Value,
    out_size: Dim = 0,
    *,
    message_op: Message = "ADD",
    reduce_op: Pooling = "SUM",
) -> Value:
    count = _receiver_count(x, out_size)
    sources, targets = _edges(src_index, dst_index, x.shape[0], count)
    targets = require_equal(targets, y.shape[0], targets.shape[0], "Y needs a row for each edge")
    targets, order = argsort(targets)
    messages = _combine(op.Gather(x, op.Gather(sources, order)), op.Gather(y, order), message_op)
    return pool_groups(messages, targets, count, reduce_op)


@lowers("send_uv")
def send_uv(
    x: Value, y: Value, src_index: Value, dst_index: Value, *, message_op: Message = "ADD"
) -> Value:
    sources, targets = _edges(src_index, dst_index, x.shape[0], y.shape[0])
    return _combine(op.Gather(x, sources), op.Gather(y, targets), message_op)


def _receiver_count(x: Value, out_size: Dim) -> Dim:
    if isinstance(out_size, Value):
        return op.Where(out_size > 0, out_size, x.shape[0])
    return out_size if out_size > 0 else x.shape[0]


def _edges(src_index: Value, dst_index: Value, senders: Dim, receivers: Dim) -> tuple[Value, Value]:
    """Both ends of each edge, once they are known to be nodes."""
    require_indices(src_index)
    require_indices(dst_index)
    message = "a destination is negative or out of range"
    targets = check_range(cast(reshape(dst_index, [-1]), INT64), receivers, message)
    sources = check_on_axis(reshape(src_index, [-1]), senders, negative=False)
    sources = require_equal(sources, sources.shape[0], targets.shape[0], "each edge needs two ends")
    return sources, targets


def _combine(a: Value, b: Value, message_op: Message) -> Value:
    """Both have a row for each edge. The axes after that one broadcast."""
    rank = max(a.rank, b.rank)
    a, b = (unsqueeze(each, *range(1, 1 + rank - each.rank)) for each in (a, b))
    return a + b if message_op == "ADD" else a * b


@lowers("reindex_graph")
def reindex_graph(
    x: Value,
    neighbors: Value,
    count: Value,
    hashtable_value: Value | None,  # the two tables are scratch space for a GPU
    hashtable_index: Value | None,
) -> tuple[Value, Value, Value]:
    """Number x's nodes from 0, and then the other neighbours as they first appear."""
    require_indices(x)
    require(neighbors.dtype == x.dtype, "X and Neighbors must have one dtype")
    x, neighbors, count = (reshape(each, [-1]) for each in (x, neighbors, count))
    size, edges = x.shape[0], neighbors.shape[0]
    x = fail_if(x, size < 1, "X must not be empty")

    # x goes backwards, since a node that it lists twice takes the later number.
    backwards = (size - 1) - arange(size)
    listed = op.Concat(op.Gather(x, backwards), neighbors, axis=0)
    nodes, firsts, groups, _ = unique(listed, is_sorted=False)
    known = op.ReduceSum(cast(firsts < size, INT64), keepdims=0)
    numbers = op.Where(firsts < size, (size - 1) - firsts, arange(nodes.shape[0]) - known + size)
    renamed = cast(op.Gather(numbers, groups), x.dtype)

    centres = op.Gather(backwards, _owners(count, size, edges))
    return (
        slice_axis(renamed, size, size + edges),
        op.Gather(renamed, centres),
        op.Concat(x, slice_axis(nodes, known, nodes.shape[0]), axis=0),
    )


def _owners(count: Value, size: Dim, edges: Dim) -> Value:
    """For each edge, the place in x of its node. `count` runs through x once for each edge type."""
    count, period = cast(count, INT64), maximum(size, 1)
    count = require_equal(count, count.shape[0] % period, 0, "Count needs a number for each node")
    count = fail_if(count, count < 0, "Count must not be negative")
    total = op.ReduceSum(count, keepdims=0)
    count = require_equal(count, total, edges, "Count must add up to the number of neighbors")
    return Segments.from_lengths(count, edges).ids % period
