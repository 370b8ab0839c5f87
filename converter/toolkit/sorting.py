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
    # ONNX promises that of TopK. OpenVINO does not keep to it, so leave it no ties.
    count = ids.shape[0]
    return ascending_order(ids * count + arange(count) if current().portable else ids)


def backwards(x: Value) -> Value:
    # ONNX Runtime turns a Gather of a falling Range into a Slice that gives no rows.
    return op.Gather(x, x.shape[0] - 1 - arange(x.shape[0]))
