"""YOLO's boxes and scores, from one head."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.detection.boxes import cell_positions
from paddleops.converter.toolkit import (
    Value,
    cast,
    op,
    require_equal,
    reshape,
    slice_axis,
    split_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.elementary import exact_sigmoid


@lowers("yolo_box", discontinuous=True)
def yolo_box(
    x: Value,
    img_size: Value,
    *,
    anchors: Sequence[int],
    class_num: int = 1,
    conf_thresh: float = 0.01,
    downsample_ratio: int = 32,
    clip_bbox: bool = True,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
    assume_square: bool = False,
) -> tuple[Value, Value]:
    require(x.rank == 4 and img_size.rank == 2, "X must have rank 4, and ImgSize rank 2")
    require(anchors and len(anchors) % 2 == 0, "anchors must be pairs of a width and a height")
    batch, channels, height, width = x.shape
    count, cells = len(anchors) // 2, height * width
    wanted = count * (5 + class_num + iou_aware)
    message = f"X must have {wanted} channels for its anchors and classes"
    require(isinstance(channels, Value) or channels == wanted, f"{message}, not {channels}")
    img_size = require_equal(img_size, channels, wanted, message)
    img_size = require_shape(img_size, [batch, 2], "ImgSize")

    heads = slice_axis(x, count * iou_aware, wanted, 1)
    heads = reshape(heads, [batch, count, 5 + class_num, cells])
    shifts, log_scales, objects, classes = split_axis(heads, [2, 2, 1, class_num], 2)
    confidence = exact_sigmoid(objects)
    if iou_aware:
        iou = exact_sigmoid(reshape(slice_axis(x, 0, count, 1), confidence.shape))
        confidence = op.Pow(confidence, 1 - iou_aware_factor) * op.Pow(iou, iou_aware_factor)
    is_faint = confidence < conf_thresh

    image = unsqueeze(op.Gather(cast(img_size, x.dtype), [1, 0], axis=1), 1, 3)
    grid = unsqueeze(cast([height if assume_square else width, height], x.dtype), 1)
    within_cell = op.Sigmoid(shifts) * scale_x_y + (1 - scale_x_y) / 2
    centres = (reshape(cell_positions(x), [2, cells]) + within_cell) * image / grid
    anchor_halves = np.reshape(anchors, (count, 2, 1)) / (grid * (2 * downsample_ratio))
    halves = op.Exp(log_scales) * (anchor_halves * image)
    low, high = centres - halves, centres + halves
    if clip_bbox:
        low, high = op.Max(low, 0), op.Min(high, image - 1)

    boxes = op.Where(is_faint, 0, op.Concat(low, high, axis=2))
    scores = exact_sigmoid(classes) * op.Where(is_faint, 0, confidence)
    return _box_by_box(boxes), _box_by_box(scores)


def _box_by_box(planes: Value) -> Value:
    batch, anchors, width, cells = planes.shape
    return reshape(transpose(planes, [0, 1, 3, 2]), [batch, anchors * cells, width])
