"""YOLO's boxes and scores, from one head."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape


@computes("yolo_box")
def yolo_box(
    x: Array,
    img_size: Array,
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
) -> tuple[Array, Array]:
    batch, _, rows, columns = x.shape
    require_shape(img_size, (batch, 2), "ImgSize")
    count = len(anchors) // 2
    wanted = count * (5 + class_num + iou_aware)
    require(x.shape[1] == wanted, f"X must have {wanted} channels for its anchors and classes")
    ious, heads = np.split(x, [count if iou_aware else 0], axis=1)
    raw = np.moveaxis(heads.reshape(batch, count, 5 + class_num, rows, columns), 2, -1)
    squashed = 1 / (1 + np.exp(-raw))
    confidence = squashed[..., 4]
    if iou_aware:
        confidence = confidence ** (1 - iou_aware_factor) / (1 + np.exp(-ious)) ** iou_aware_factor

    boxes = np.empty((*confidence.shape, 4), x.dtype)
    cells = np.indices((rows, columns), x.dtype)[::-1]
    for axis, grid in enumerate([rows if assume_square else columns, rows]):
        size = img_size[:, 1 - axis, None, None, None].astype(x.dtype)
        anchor = np.array(anchors[axis::2], x.dtype)[:, None, None]
        centre = (cells[axis] + (squashed[..., axis] - 0.5) * scale_x_y + 0.5) * size / grid
        side = np.exp(raw[..., 2 + axis]) * anchor * size / (grid * downsample_ratio)
        low, high = centre - side / 2, centre + side / 2
        boxes[..., axis] = np.maximum(low, 0) if clip_bbox else low
        boxes[..., 2 + axis] = np.minimum(high, size - 1) if clip_bbox else high

    scores = squashed[..., 5:] * confidence[..., None]
    boxes[confidence < conf_thresh] = scores[confidence < conf_thresh] = 0
    total = count * rows * columns
    return boxes.reshape(batch, total, 4), scores.reshape(batch, total, class_num)
