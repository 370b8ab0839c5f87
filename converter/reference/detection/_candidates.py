"""Rows of (label, score, coordinates...), which every multi-class NMS gives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paddleops.converter.base.dtypes import Array, DType
from paddleops.converter.base.errors import require
from paddleops.converter.reference.ragged import Ragged, offsets_of


class Detection(NamedTuple):
    label: int
    score: float
    box: Array
    row: int  # of the box, among all those of the batch


def box_width(bboxes: Array) -> int:
    """The number of coordinates: 4 for a box, and more for a polygon."""
    fits = bboxes.ndim == 3 and bboxes.shape[2] in (4, 8, 16, 24, 32)
    require(fits, "BBoxes must have rank 3, and 4, 8, 16, 24 or 32 coordinates")
    return int(bboxes.shape[2])


def strongest(found: Sequence[Detection], limit: int) -> list[Detection]:
    """Best first. A negative limit is none."""
    return sorted(found, key=lambda one: -one.score)[: limit if limit >= 0 else None]


def as_tensors(
    images: Sequence[Sequence[Detection]], dtype: DType, with_lod: bool, width: int = 4
) -> tuple[Ragged, Ragged, Array]:
    """The detections, their boxes' rows, and the count in each image."""
    counts = np.array([len(found) for found in images], np.int32)
    lod = (offsets_of(counts),) if with_lod else ()
    everything = [one for found in images for one in found]
    table = np.array([[one.label, one.score, *one.box] for one in everything], dtype)
    rows = np.array([one.row for one in everything], np.int32)
    return Ragged(table.reshape(-1, 2 + width), lod), Ragged(rows.reshape(-1, 1), lod), counts
