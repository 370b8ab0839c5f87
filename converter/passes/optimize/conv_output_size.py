"""The size of a convolution's result is worked out from its input's, and not measured.

A Shape node is a second reader. It would keep the next step from being folded in, and have ONNX
Runtime copy the result out of its blocked layout.
"""

from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.value import Node, Value

OP_TYPES = ("Gather",)


def rewrite(step: Step) -> list[Value] | None:
    # The size is (source + offset) // stride, which holds through any number of convolutions.
    source, offset, stride = None, 0, 1
    node = step.node
    while (window := _window_measured_by(node)) is not None:
        source, margin, own_stride = window
        offset, stride = margin + offset * own_stride, stride * own_stride
        node = source.node
    return None if source is None else [(source + offset) // stride]


def _window_measured_by(gather: Node) -> tuple[Value, int, int] | None:
    """A size, margin and stride such that the node gives (size + margin) // stride."""
    if gather.op_type != "Gather":
        return None
    shape, index = gather.operands
    if shape.node.op_type != "Shape" or shape.node.attributes or index.dims != ():
        return None
    (result,) = shape.node.operands
    attributes = result.node.attributes
    is_plain = {"kernel_shape", "strides", "dilations", "pads"} <= attributes.keys()
    if result.node.op_type != "Conv" or not is_plain or not index.weight:
        return None
    x, axis = result.node.operands[0], int(index.weight.read()) - 2
    if x.dims is None or axis < 0 or not isinstance(size := x.dims[axis + 2], Value):
        return None
    extent = attributes["dilations"][axis] * (attributes["kernel_shape"][axis] - 1) + 1
    padding = sum(attributes["pads"][axis :: x.rank - 2])
    stride = attributes["strides"][axis]
    return size, padding - extent + stride, stride
