"""MaxRoiPool in float64."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.shapes import arange, cast, reshape, unsqueeze
from paddleops.converter.workarounds.ort_float64 import in_float64


@in_float64("MaxRoiPool")
def _max_roi_pool(
    x: Value, rois: Value, *, pooled_shape: Sequence[int], spatial_scale: float
) -> Value:
    def pool(row: Value) -> list[Value]:
        roi = op.Gather(rois, row)
        cells = op.Sign(roi) * op.Floor(op.Abs(roi * spatial_scale) + 0.5)
        left, top, right, bottom = (op.Gather(cells, i) for i in range(1, 5))
        image = op.Gather(x, cast(op.Gather(roi, 0), INT64))
        across = _members(left, right, pooled_shape[1], x.shape[3])
        down = _members(top, bottom, pooled_shape[0], x.shape[2])
        rows = op.ReduceMax(op.Where(across, unsqueeze(image, 2), -np.inf), [3], keepdims=0)
        rows = op.Where(unsqueeze(down, 2), unsqueeze(rows, 1), -np.inf)
        largest = op.ReduceMax(rows, [2], keepdims=0)
        return [op.Where(largest > -np.inf, largest, 0)]

    (pooled,) = loop(pool, [], trips=rois.shape[0])
    return reshape(pooled, [rois.shape[0], x.shape[1], *pooled_shape])


def _members(first: Value, last: Value, bins: int, size: Dim) -> Value:
    """[bins, size]: the pixels in each bin."""
    require_small_table(bins)
    step, number = op.Max(last - first + 1, 1) / bins, np.arange(bins)[:, None]
    pixels = arange(size, first.dtype) - first
    return (pixels >= op.Floor(step * number)) & (pixels < op.Ceil(step * (number + 1)))
