"""The anchors of a region proposal network."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.custom_ops.registration import implements


@implements("AnchorGenerator")
def anchor_generator(
    height: Array,
    width: Array,
    sizes: Array,
    ratios: Array,
    variances: Array,
    stride: Array,
    offset: Array,
) -> tuple[Array, Array]:
    base_widths = np.floor(np.sqrt(stride.prod() / ratios) + 0.5)
    bases = np.stack([base_widths, np.floor(base_widths * ratios + 0.5)], axis=-1)
    halves = ((sizes[:, None] / stride * bases[:, None]).reshape(-1, 2) - 1) / 2
    cells = np.stack(np.meshgrid(np.arange(int(width)), np.arange(int(height))), axis=-1)
    centres = (cells * stride + offset * (stride - 1))[:, :, None]
    anchors = np.concatenate([centres - halves, centres + halves], axis=-1)
    return anchors, np.broadcast_to(variances, anchors.shape)
