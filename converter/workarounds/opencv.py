"""Faults of OpenCV's DNN module."""

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import slice_axis


@rewrites(
    pat.Conv(var.x, var.kernel, ..., pads=var.pads),
    when=lambda x, kernel, pads: kernel.weight and any(pads) and 1 in (x.dims or ())[2:],
)
def trim_kernel(node: Node, x: Value, kernel: Value, pads: list[int]) -> Value | None:
    """OpenCV 4 gets a padded depthwise convolution wrong where the input has a single row.

    On an axis of size 1, a centred kernel meets only padding beside its middle tap.
    """
    spatial, pads, trimmed = x.rank - 2, list(pads), kernel
    for axis, dilation in enumerate(node.attributes.get("dilations", [1] * spatial)):
        middle, is_odd = kernel.shape[2 + axis] // 2, kernel.shape[2 + axis] % 2
        is_centred = is_odd and pads[axis] == pads[spatial + axis] == middle * dilation > 0
        if x.shape[2 + axis] == 1 and is_centred:
            trimmed = slice_axis(trimmed, middle, middle + 1, 2 + axis)
            pads[axis] = pads[spatial + axis] = 0
    if trimmed == kernel:
        return None
    attributes = {**node.attributes, "pads": pads, "kernel_shape": trimmed.shape[2:]}
    return op.Conv(x, trimmed, *node.inputs[2:], **attributes)
