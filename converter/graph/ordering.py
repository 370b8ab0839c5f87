"""Putting rows in another order."""

from paddleops.converter.graph.emit import emit, op
from paddleops.converter.graph.shapes import arange
from paddleops.converter.graph.value import Value


def ascending_order(keys: Value) -> Value:
    """The indices that sort a vector. Equal keys keep their order."""
    if keys.shape == (0,):  # TopK refuses a constant count of 0
        return arange(0)
    _, order = emit("TopK", [keys, keys.shape], {"largest": 0}, shapes=[keys.shape] * 2)
    return order


def backwards(x: Value) -> Value:
    # ONNX Runtime turns a Gather of a falling Range into a Slice that gives no rows.
    return op.Gather(x, x.shape[0] - 1 - arange(x.shape[0]))
