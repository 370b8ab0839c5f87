"""The size of a convolution's result is worked out from its input's, and not measured.

A Shape node is a second reader. It would keep the next step from being folded in, and have ONNX
Runtime copy the result out of its blocked layout.
"""

from paddleops.converter.graph.emit import as_dim
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value

_CONV = pat.Conv(
    var.x, ..., kernel_shape=var.kernel, strides=var.strides, dilations=var.dilations, pads=var.pads
)
_SIZE = pat.Gather(var.shape(pat.Shape(_CONV)), var.index.where(lambda x: x.weight and not x.rank))


@rewrites(_SIZE)
def conv_output_size(node: Node) -> Value | None:
    # The size is (source + offset) // stride, which holds through any number of convolutions.
    source, offset, stride = None, 0, 1
    while (found := _SIZE.match(node)) and (window := _window(**found)):
        source, margin, own_stride = window
        offset, stride = margin + offset * own_stride, stride * own_stride
        node = source.node
    return None if source is None else (source + offset) // stride


def _window(
    x: Value, shape: Value, index: Value, **attributes: list[int]
) -> tuple[Value, int, int] | None:
    """A size, margin and stride such that the result's size is (size + margin) // stride."""
    axis = as_dim(index) - 2
    if shape.node.attributes or x.dims is None or axis < 0 or isinstance(x.dims[axis + 2], int):
        return None
    extent = attributes["dilations"][axis] * (attributes["kernel"][axis] - 1) + 1
    padding, stride = sum(attributes["pads"][axis :: x.rank - 2]), attributes["strides"][axis]
    return x.dims[axis + 2], padding - extent + stride, stride
