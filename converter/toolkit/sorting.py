"""Putting rows in another order."""

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import emit, op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import arange


def ascending_order(keys: Value) -> Value:
    """The indices that sort a vector."""
    if keys.shape == (0,):  # TopK refuses a constant count of 0
        return arange(0)
    _, order = emit("TopK", [keys, keys.shape], {"largest": 0}, shapes=[keys.shape] * 2)
    return order


def stable_order(ids: Value) -> Value:
    """The indices that sort small integers, of which equal ones keep their order."""
    count = ids.shape[0]
    return ascending_order(ids if current().target.stable_top_k else ids * count + arange(count))


def flip_rows(x: Value) -> Value:
    # ONNX Runtime turns a Gather of a falling Range into a Slice that gives no rows.
    rows = x.shape[0] - 1 - arange(x.shape[0])
    return op.GatherElements(x, rows, shape=x.shape) if x.rank == 1 else op.Gather(x, rows)
