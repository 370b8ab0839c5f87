"""From the scores of every class and box to rows of (label, score, xmin, ymin, xmax, ymax)."""

from dataclasses import dataclass, replace

import numpy as np

from paddleops.converter.dtypes import INT32, INT64
from paddleops.converter.errors import require
from paddleops.converter.graph import (
    Dim,
    Segments,
    Value,
    arange,
    broadcast_to,
    cast,
    constant,
    maximum,
    op,
    require_equal,
    reshape,
    transpose,
    unsqueeze,
)
from paddleops.converter.ops.boxes import require_boxes
from paddleops.converter.ops.suppression import (
    ABSENT,
    Suppression,
    count_true,
    flat,
    most_true,
    ranked,
    top,
    true_positions,
)


@dataclass(frozen=True)
class Candidates:
    """`scores` and `rows` are [images, classes, ranks], best first."""

    table: Value  # every box, as [rows, 4]
    labels: Value
    scores: Value
    rows: Value

    @classmethod
    def of_shared_boxes(
        cls, bboxes: Value, scores: Value, background: int, threshold: float, limit: int
    ) -> "Candidates":
        """From [images, boxes, 4] and [images, classes, boxes]."""
        require_boxes(bboxes, "BBoxes", 3)
        require(scores.rank == 3, f"Scores must have rank 3, not {scores.rank}")
        images, _, count = scores.shape
        message = "BBoxes and Scores must have the same number of boxes"
        table = reshape(require_equal(bboxes, bboxes.shape[1], count, message), [-1, 4])
        labels, scores = _without_background(scores, background)
        # Most boxes pass in no class. Dropping them first is far cheaper than ranking them.
        is_live = ~(op.ReduceMax(scores, [1], keepdims=0) <= threshold)
        _, live = top(cast(is_live, INT32), most_true(is_live))
        shape = [images, scores.shape[1], live.shape[1]]
        live = broadcast_to(unsqueeze(live, 1), shape)
        best, order = ranked(op.GatherElements(scores, live, axis=2), threshold, limit)
        rows = op.GatherElements(live, order, axis=2) + unsqueeze(arange(images) * count, 1, 2)
        return cls(table, labels, best, rows)

    @classmethod
    def of_rois(
        cls,
        bboxes: Value,
        scores: Value,
        images: Segments,
        background: int,
        threshold: float,
        limit: int,
    ) -> "Candidates":
        """From [RoIs, classes, 4] and [RoIs, classes]."""
        require_boxes(bboxes, "BBoxes", 3)
        classes = scores.shape[1]
        message = "BBoxes and Scores must have the same number of classes"
        table = reshape(require_equal(bboxes, bboxes.shape[1], classes, message), [-1, 4])
        padded = transpose(images.pad(scores, images.longest, ABSENT), [0, 2, 1])
        labels, padded = _without_background(padded, background)
        best, order = ranked(padded, threshold, limit)
        rows = (order + unsqueeze(images.starts, 1, 2)) * classes + unsqueeze(labels, 1)
        return cls(table, labels, best, op.Where(best > ABSENT, rows, 0))

    def by_group(self) -> tuple[Value, Value]:
        """The boxes and the scores, with images and classes on one axis."""
        images, classes, ranks = self.scores.shape
        shape = [images * classes, ranks]
        return op.Gather(self.table, reshape(self.rows, shape)), reshape(self.scores, shape)

    def rescored(self, scores: Value) -> "Candidates":
        return replace(self, scores=reshape(scores, self.scores.shape))

    def after(self, suppression: Suppression) -> "Candidates":
        boxes, scores = self.by_group()
        kept = suppression.survivors(boxes, scores > ABSENT)
        return self.rescored(op.Where(kept, scores, ABSENT))

    def best(self, limit: int, threshold: float = ABSENT) -> tuple[Value, Value]:
        """The flat positions of each image's best, best first, and how many each image has."""
        images, classes, ranks = self.scores.shape
        size = classes * ranks
        scores, order = ranked(reshape(self.scores, [images, size]), threshold, limit)
        positions, is_present = order + unsqueeze(arange(images) * size, 1), scores > ABSENT
        return op.Gather(flat(positions), true_positions(is_present)), count_true(is_present)

    def results(self, positions: Value, counts: Value, with_lod: bool) -> tuple[Value, ...]:
        """The detections at these positions, their boxes' rows, and the counts."""
        rows = op.Gather(flat(self.rows), positions)
        _, classes, ranks = self.scores.shape
        labels = op.Gather(
            cast(self.labels, self.scores.dtype), positions // maximum(ranks, 1) % classes
        )
        scores = op.Gather(flat(self.scores), positions)
        columns = [unsqueeze(labels, 1), unsqueeze(scores, 1), op.Gather(self.table, rows)]
        detections = op.Concat(*columns, axis=1)
        lod = [Segments.from_lengths(counts).offsets] if with_lod else []
        indices = unsqueeze(cast(rows, INT32), 1)
        return detections.with_lod(lod), indices.with_lod(lod), cast(counts, INT32)


def _without_background(scores: Value, background: int) -> tuple[Value, Value]:
    """The labels that are left, and their scores."""
    classes: Dim = scores.shape[1]
    if background < 0 or (isinstance(classes, int) and background >= classes):
        return arange(classes), scores
    if isinstance(classes, int):
        labels = constant(np.delete(np.arange(classes), background), INT64)
    else:
        labels = true_positions(~op.Equal(arange(classes), background))
    return labels, op.Gather(scores, labels, axis=1)
