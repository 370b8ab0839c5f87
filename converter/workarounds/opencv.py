"""OpenCV 4 gets a padded depthwise convolution wrong where the input has a single row."""

from collections.abc import Sequence
from typing import Any

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import emit, stands_in_for
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import slice_axis


@stands_in_for("Conv")
def _without_idle_taps(
    op_type: str, inputs: list[Any], attributes: dict[str, Any], count: int
) -> Sequence[Value] | None:
    """On an axis of size 1, a centred kernel meets only padding beside its middle tap."""
    x, weight, *bias = inputs
    if current().target.uint8 or not weight.weight or x.dims is None or "pads" not in attributes:
        return None
    spatial, pads = x.rank - 2, list(attributes["pads"])
    for axis, dilation in enumerate(attributes.get("dilations", [1] * spatial)):
        middle, is_odd = divmod(weight.shape[2 + axis], 2)
        is_centred = is_odd and pads[axis] == pads[spatial + axis] == middle * dilation > 0
        if x.shape[2 + axis] == 1 and is_centred:
            weight = slice_axis(weight, middle, middle + 1, 2 + axis)
            pads[axis] = pads[spatial + axis] = 0
    if weight == inputs[1]:
        return None
    trimmed = attributes | {"pads": pads, "kernel_shape": weight.shape[2:]}
    return emit(op_type, [x, weight, *bias], trimmed)
