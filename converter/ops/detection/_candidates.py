"""From the scores of every class and box to rows of (label, score, coordinates...)."""

from dataclasses import dataclass, replace

from paddleops.converter.base.dtypes import INT32, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops.detection._suppression import Suppression
from paddleops.converter.ops.detection.boxes import require_boxes
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    cast,
    maximum,
    op,
    require_equal,
    reshape,
    unsqueeze,
)
from paddleops.converter.toolkit.sorting import (
    best_of_each,
    flat,
    group_by_id,
    pick,
    stable_order,
    top,
    true_positions,
)

_DEEPEST = 13


def quotient(indices: Value, size: Dim) -> Value:
    """There are no indices when the size is 0, but ONNX Runtime still refuses to divide by it."""
    return indices // maximum(size, 1)


def boxes_or_polygons(bboxes: Value) -> Value:
    """[images, boxes, coordinates], whose last size is known."""
    require(bboxes.rank == 3, f"BBoxes must have rank 3, not {bboxes.rank}")
    require(is_float(bboxes.dtype), f"BBoxes must have a float dtype, not {bboxes.dtype}")
    *sizes, width = bboxes.shape
    if isinstance(width, Value):
        message = "BBoxes must have 4 coordinates, unless their number is known at conversion"
        return reshape(require_equal(bboxes, width, 4, message), [*sizes, 4])
    message = f"BBoxes must have 4, 8, 16, 24 or 32 coordinates, not {width}"
    require(width in (4, 8, 16, 24, 32), message)
    return bboxes


def table_of(bboxes: Value, scores: Value) -> Value:
    """Every box of the batch, once they are known to fit scores of [images, classes, boxes]."""
    bboxes = boxes_or_polygons(bboxes)
    require(scores.rank == 3, f"Scores must have rank 3, not {scores.rank}")
    message = "BBoxes and Scores must have the same number of boxes"
    bboxes = require_equal(bboxes, bboxes.shape[1], scores.shape[2], message)
    return reshape(bboxes, [-1, bboxes.shape[2]])


def passing_entries(table: Value, passes: Value) -> tuple[Value, Value, Value]:
    """The rows, columns and values of the entries that pass."""
    positions = true_positions(passes)
    rows = quotient(positions, table.shape[1])
    return rows, positions - rows * table.shape[1], pick(flat(table), positions)


def live_positions(scores: Value, axis: int, threshold: float) -> Value:
    """Where any score along the axis passes. This is far faster than NonZero on all the scores."""
    return true_positions(~(op.ReduceMax(scores, [axis], keepdims=0) <= threshold))


@dataclass(frozen=True)
class Candidates:
    """Pairs of a box and a class. The last three fields have one number for each pair."""

    image_count: Dim
    label_count: Dim
    table: Value  # every box of the batch
    rows: Value
    group_ids: Value  # image * label_count + label
    scores: Value

    @classmethod
    def of_shared_boxes(
        cls, bboxes: Value, scores: Value, background: int, threshold: float
    ) -> "Candidates":
        """From [images, boxes, coordinates] and [images, classes, boxes]."""
        table = table_of(bboxes, scores)
        image_count, label_count, count = scores.shape
        # Look first at stacks of a few classes of one box, since few hold a score that passes.
        depth = _stack_depth(label_count)
        stacks = reshape(scores, [image_count * (label_count // depth), depth, count])
        live = live_positions(stacks, 1, threshold)
        tops = live + quotient(live, count) * ((depth - 1) * count)
        positions = flat(unsqueeze(tops, 1) + arange(depth) * count)
        positions = pick(positions, true_positions(pick(flat(scores), positions) > threshold))
        groups = quotient(positions, count)
        rows = positions - (groups - quotient(groups, label_count)) * count
        found = cls(image_count, label_count, table, rows, groups, pick(flat(scores), positions))
        if background < 0:
            return found
        return found.at(true_positions(~op.Equal(found.labels, background)))

    @classmethod
    def of_rois(
        cls, bboxes: Value, scores: Value, images: Segments, background: int, threshold: float
    ) -> "Candidates":
        """From [RoIs, classes, 4] and [RoIs, classes]."""
        require_boxes(bboxes, "BBoxes", 3)
        classes = scores.shape[1]
        message = "BBoxes and Scores must have the same number of classes"
        table = reshape(require_equal(bboxes, bboxes.shape[1], classes, message), [-1, 4])
        is_object = ~op.Equal(arange(classes), background)
        rois, labels, best = passing_entries(scores, (scores > threshold) & is_object)
        rows, groups = rois * classes + labels, pick(images.ids, rois) * classes + labels
        return cls(images.count, classes, table, rows, groups, best)

    @property
    def boxes(self) -> Value:
        return op.Gather(self.table, self.rows)

    @property
    def images(self) -> Value:
        return quotient(self.group_ids, self.label_count)

    @property
    def labels(self) -> Value:
        return self.group_ids - self.images * self.label_count

    @property
    def groups(self) -> Segments:
        """One for each class of each image."""
        return group_by_id(self.group_ids, self.image_count * self.label_count)

    def at(self, indices: Value) -> "Candidates":
        fields = ("rows", "group_ids", "scores")
        return replace(self, **{name: pick(getattr(self, name), indices) for name in fields})

    def ranked(self, limit: int = -1) -> "Candidates":
        """Sorted into groups, each best first and cut to the limit unless that is negative."""
        _, order = top(self.scores, self.scores.shape[0])
        order = pick(order, stable_order(pick(self.group_ids, order)))
        if limit >= 0:
            order = pick(order, true_positions(self.groups.positions < limit))
        return self.at(order)

    def after(self, suppression: Suppression) -> "Candidates":
        return self.at(true_positions(suppression.survivors(self.boxes, self.groups)))

    def best(self, limit: int) -> Value:
        """The indices of each image's best, best first."""
        return best_of_each(group_by_id(self.images, self.image_count), self.scores, limit)

    def results(self, with_lod: bool) -> tuple[Value, ...]:
        """The detections, their boxes' rows, and the count in each image."""
        labels = cast(self.labels, self.scores.dtype)
        detections = op.Concat(unsqueeze(labels, 1), unsqueeze(self.scores, 1), self.boxes, axis=1)
        images = group_by_id(self.images, self.image_count)
        lod = [images.offsets] if with_lod else []
        rows = unsqueeze(cast(self.rows, INT32), 1)
        return detections.with_lod(lod), rows.with_lod(lod), cast(images.lengths, INT32)


def _stack_depth(classes: Dim) -> Dim:
    if isinstance(classes, Value):
        return classes
    return max(depth for depth in range(1, _DEEPEST + 1) if classes % depth == 0)
