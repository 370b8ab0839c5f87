"""Boxes laid over a feature map."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import (
    Value,
    arange,
    broadcast_to,
    custom_op,
    op,
    reshape,
    unsqueeze,
)


@lowers("anchor_generator")
def anchor_generator(
    x: Value,
    *,
    anchor_sizes: Sequence[float],
    aspect_ratios: Sequence[float],
    variances: Sequence[float],
    stride: Sequence[float] = (16, 16),
    offset: float = 0.5,
) -> tuple[Value, ...]:
    require(x.rank == 4, f"Input must have rank 4, not {x.rank}")
    require(len(variances) == 4, f"variances must have 4 entries, not {len(variances)}")
    require(len(stride) == 2, f"stride must have 2 entries, not {len(stride)}")
    lists = {
        "anchor_sizes": anchor_sizes,
        "aspect_ratios": aspect_ratios,
        "variances": variances,
        "stride": stride,
    }
    for name, numbers in lists.items():
        require(numbers, f"{name} cannot be empty")
        require(all(number > 0 for number in numbers), f"{name} must be above 0: {list(numbers)}")
    height, width = x.shape[2:]
    # Paddle keeps these attributes in float32, whatever the dtype.
    parameters = [np.array(given, np.float32) for given in (*lists.values(), offset)]
    shape = [height, width, len(aspect_ratios) * len(anchor_sizes), 4]
    inputs = [height, width, *parameters]
    return tuple(custom_op("AnchorGenerator", _anchors, x.dtype, inputs, shape, shape))


def _anchors(
    height: Value,
    width: Value,
    sizes: Value,
    ratios: Value,
    variances: Value,
    stride: Value,
    offset: Value,
) -> tuple[Value, Value]:
    stride_x, stride_y = op.Gather(stride, 0), op.Gather(stride, 1)
    base_width = op.Floor(op.Sqrt(stride_x * stride_y / ratios) + 0.5)
    base_height = op.Floor(base_width * ratios + 0.5)

    def edges(cells: Value, step: Value, base: Value, axis: int) -> Value:
        """[cells, anchors, 4]: the two edges on one axis, and zeros for the other's."""
        centres = arange(cells, step.dtype) * step + offset * (step - 1)
        halves = (sizes / step * unsqueeze(base, 1) - 1) * 0.5
        mask, signs = np.roll([1, 0, 1, 0], axis), np.roll([-1, 0, 1, 0], axis)
        return unsqueeze(centres, 1, 2) * mask + reshape(halves, [-1, 1]) * signs

    across, down = edges(width, stride_x, base_width, 0), edges(height, stride_y, base_height, 1)
    anchors = unsqueeze(across, 0) + unsqueeze(down, 1)
    return anchors, broadcast_to(variances, anchors.shape)
