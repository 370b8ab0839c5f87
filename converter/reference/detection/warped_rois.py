"""RoI ops that interpolate between pixels: along a perspective, at offsets, or by integrating."""

import math
from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.detection.boxes import rounded
from paddleops.converter.reference.detection.rois import each_roi, owners_of
from paddleops.converter.reference.ragged import Ragged

# `roi_perspective_transform` takes numbers that differ by no more than this for equal.
_SLACK = 1e-4


def _bilinear(image: Array, rows: Array, columns: Array, *, always_next: bool) -> Array:
    """[channels, points]. With `always_next`, a whole number also reads the next pixel."""

    def around(places: Array, size: int) -> tuple[Array, Array, Array]:
        places = places.clip(0, size - 1)
        low = np.floor(places)
        high = np.minimum(low + 1, size - 1) if always_next else np.ceil(places)
        return low.astype(int), high.astype(int), places - low

    top, bottom, down = around(rows, image.shape[1])
    left, right, across = around(columns, image.shape[2])
    upper, lower = (
        image[:, row, left] * (1 - across) + image[:, row, right] * across for row in (top, bottom)
    )
    return upper * (1 - down) + lower * down


@computes("roi_perspective_transform", keeps_lod="boxes")
def roi_perspective_transform(
    x: Array,
    boxes: Ragged,
    *,
    transformed_height: int = 1,
    transformed_width: int = 1,
    spatial_scale: float = 1.0,
) -> tuple[Array, Array, Array]:
    require(boxes.data.shape[1:] == (8,), "ROIs must have 8 coordinates")
    count, size = len(boxes.data), (transformed_height, transformed_width)
    out, mask = np.zeros((count, x.shape[1], *size), x.dtype), np.zeros((count, 1, *size), np.int32)
    matrices = np.empty((count, 3, 3), x.dtype)
    down, across = np.indices(size, x.dtype)
    limits = np.array([x.shape[3], x.shape[2]], x.dtype) - 0.5
    for roi, image in enumerate(owners_of(x, boxes, None)):
        corners = boxes.data[roi].reshape(4, 2) * spatial_scale
        matrices[roi] = matrix = _homography(corners, *size)
        mapped = across[..., None] * matrix[:, 0] + down[..., None] * matrix[:, 1] + matrix[:, 2]
        points = mapped[..., :2] / mapped[..., 2:]
        in_image = ((points + 0.5 > _SLACK) & (limits - points > _SLACK)).all(-1)
        mask[roi, 0] = is_filled = in_image & _is_covered(points, corners)
        columns, rows = np.where(points > _SLACK, points, 0)[is_filled].T
        out[roi][:, is_filled] = _bilinear(x[image], rows, columns, always_next=True)
    return out, mask, matrices.reshape(count, 9)


def _homography(corners: Array, height: int, width: int) -> Array:
    """From a rectangle of the quadrilateral's proportions, no wider than `width`, to it."""
    top, right, bottom, left = np.sqrt(((corners - np.roll(corners, -1, axis=0)) ** 2).sum(1))
    rows = max(height - 1, 1)
    wanted = float(rounded((top + bottom) * rows / (right + left)))
    columns = max(min(wanted, width - 1), 1) if wanted < 2.0**31 else 1
    steps = np.array([columns, rows], corners.dtype)

    def cross(a: Array, b: Array) -> float:
        return float(a[0] * b[1] - b[0] * a[1])

    first, second = corners[1] - corners[2], corners[3] - corners[2]
    skew = corners[0] - corners[1] + corners[2] - corners[3]
    tilts = np.array([cross(skew, second), cross(first, skew)]) / (cross(first, second) + 1e-5)
    matrix = np.ones((3, 3), corners.dtype)
    matrix[2, :2], matrix[:2, 2] = tilts / steps, corners[0]
    ends = corners[[1, 3]].T
    matrix[:2, :2] = (ends - corners[0, :, None] + matrix[2, :2] * steps * ends) / steps
    return matrix


def _is_covered(points: Array, corners: Array) -> Array:
    x, y = points[..., 0], points[..., 1]
    is_on_outline, crossings = np.zeros(x.shape, bool), np.zeros(x.shape, int)
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        past_low, past_high = points - np.minimum(start, end), points - np.maximum(start, end)
        is_within = (past_low >= -_SLACK) & (past_high <= _SLACK)
        run, rise = end - start
        if abs(rise) <= _SLACK:
            distance = np.maximum(abs(y - start[1]), abs(y - end[1]))
            is_on_outline |= is_within[..., 0] & (distance <= _SLACK)
        else:
            ahead = (y - start[1]) * run / rise + start[0] - x
            is_on_outline |= is_within[..., 1] & (abs(ahead) <= _SLACK)
            crossings += is_within[..., 1] & (past_low[..., 1] > _SLACK) & (ahead > _SLACK)
    return is_on_outline | (crossings % 2 == 1)


@computes("deformable_psroi_pooling")
def deformable_psroi_pooling(
    x: Array,
    boxes: Ragged,
    trans: Array,
    *,
    no_trans: bool,
    spatial_scale: float,
    output_dim: int,
    group_size: Sequence[int],
    pooled_height: int,
    pooled_width: int,
    part_size: Sequence[int],
    sample_per_part: int,
    trans_std: float,
) -> tuple[Array, Array]:
    count, classes = len(boxes.data), 1 if no_trans else trans.shape[1] // 2
    used, shape = output_dim * math.prod(group_size), (count, classes, 2, *part_size)
    require(x.shape[1] >= used, "Input has too few channels for the groups")
    require(classes and output_dim % classes == 0, "output_dim must be a multiple of Trans's pairs")
    require(no_trans or trans.size >= math.prod(shape), "Trans must have offsets for each part")
    offsets = np.zeros(shape, x.dtype) if no_trans else np.resize(trans, shape) * trans_std
    planes = x[:, :used].reshape(len(x), classes, output_dim // classes, *group_size, *x.shape[2:])
    out, counts = np.zeros((2, count, *planes.shape[1:3], pooled_height, pooled_width), x.dtype)

    # Pairs are (y, x).
    pooled = np.array([pooled_height, pooled_width], x.dtype)
    grid = np.indices((sample_per_part,) * 2, x.dtype).reshape(2, -1).T
    for roi, image in enumerate(owners_of(x, boxes, None)):
        near, far = rounded(boxes.data[roi]).reshape(2, 2)[:, ::-1]
        start = near * spatial_scale - 0.5
        sides = np.maximum((far + 1) * spatial_scale - 0.5 - start, 0.1)
        for label, i, j in np.ndindex(classes, pooled_height, pooled_width):
            place = np.array([i, j], x.dtype)
            part_row, part_column = (place / pooled * np.array(part_size, x.dtype)).astype(int)
            shift = offsets[roi, label, ::-1, part_row, part_column] * sides
            step = sides / pooled
            points = place * step + start + shift + grid * (step / sample_per_part)
            points = points[((points >= -0.5) & (points <= np.array(x.shape[2:]) - 0.5)).all(1)]
            if len(points):
                row, column = (place * group_size // pooled).astype(int)
                group = planes[image, label, :, row, column]
                out[roi, label, :, i, j] = _bilinear(group, *points.T, always_next=False).mean(1)
                counts[roi, label, :, i, j] = len(points)
    result_shape = (count, output_dim, pooled_height, pooled_width)
    return out.reshape(result_shape), counts.reshape(result_shape)


@computes("prroi_pool")
def prroi_pool(
    x: Array,
    boxes: Ragged,
    boxes_num: Array | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
) -> Array:
    shape = (x.shape[1], pooled_height, pooled_width)

    def bins(start: Array, end: Array, count: int, size: int) -> list[tuple[slice, Array]]:
        """Each bin's pixels and their shares, by the trapezium rule, which is exact here."""
        step, result = (end - start) / count, []
        for low in np.arange(count, dtype=x.dtype) * step + start:
            high = low + step
            pixels = np.arange(-1, size + 1)
            knots = np.unique(np.clip([low, *pixels, high], float(low), float(high)))
            pixels = pixels[1:-1][(pixels[1:-1] > low - 1) & (pixels[1:-1] < high + 1)]
            tents = (1 - np.abs(knots - pixels[:, None])).clip(min=0)
            shares = (tents[:, 1:] + tents[:, :-1]) / 2 @ np.diff(knots) / step
            result.append((slice(pixels[0], pixels[-1] + 1) if len(pixels) else slice(0), shares))
        return result

    def pool(image: Array, box: Array) -> Array:
        left, top, right, bottom = box * spatial_scale
        result = np.zeros(shape, x.dtype)
        if right > left and bottom > top:
            columns = bins(left, right, pooled_width, x.shape[3])
            for i, (rows, down) in enumerate(bins(top, bottom, pooled_height, x.shape[2])):
                for j, (span, across) in enumerate(columns):
                    result[:, i, j] = (image[:, rows, span] * np.outer(down, across)).sum((1, 2))
        return result

    return each_roi(pool, x, boxes, boxes_num, shape)
