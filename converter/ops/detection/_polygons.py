"""The overlap of polygons, each given as a row of x1, y1, x2, y2, ..."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64
from paddleops.converter.ops.detection._contours import contour_areas, known_size
from paddleops.converter.toolkit import (
    Value,
    branch,
    cast,
    full,
    op,
    reshape,
    split_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.elementary import any_true
from paddleops.converter.toolkit.sorting import pick, true_positions

# Polygons that share less than this part of their areas share only a rounding error.
_NEGLIGIBLE = 1e-11


@dataclass(frozen=True)
class Polygons:
    """Each field has a row for each polygon."""

    points: Value  # in float64
    areas: Value
    bounds: list[Value]  # left, top, right, bottom
    is_tangled: Value  # its outline crosses or touches itself

    @classmethod
    def of(cls, boxes: Value) -> "Polygons":
        xs, ys = coordinates_of(boxes)
        areas = _shoelace_areas(xs, ys)
        # Empty bounds keep a polygon without a finite area from overlapping any other.
        has_area = (areas > 0) & (areas < np.inf)
        lows = [op.Where(has_area, op.ReduceMin(x, [0], keepdims=0), np.inf) for x in (xs, ys)]
        highs = [op.ReduceMax(x, [0], keepdims=0) for x in (xs, ys)]
        is_tangled = _is_tangled(cast(xs, FLOAT64), cast(ys, FLOAT64))
        return cls(cast(boxes, FLOAT64), areas, lows + highs, is_tangled)

    def iou(self, first: Value, second: Value) -> Value:
        """Intersection over union, for pairs of rows. Only those whose bounds meet are clipped."""
        a, b = ([pick(bound, rows) for bound in self.bounds] for rows in (first, second))
        near = true_positions((a[0] < b[2]) & (b[0] < a[2]) & (a[1] < b[3]) & (b[1] < a[3]))
        zeros = full(first.shape, 0, self.areas.dtype)

        def clipped() -> list[Value]:
            iou = self._clipped_iou(pick(first, near), pick(second, near))
            return [op.ScatterElements(zeros, near, iou)]

        return branch(near.shape[0] > 0, clipped, lambda: [zeros])[0]

    def _clipped_iou(self, first: Value, second: Value) -> Value:
        a, b = op.Gather(self.points, first), op.Gather(self.points, second)
        is_tangled = pick(self.is_tangled, first) | pick(self.is_tangled, second)
        simple = _shared_areas(a, b)

        def with_the_tangled() -> list[Value]:
            pairs = true_positions(is_tangled)
            traced = contour_areas(op.Gather(a, pairs), op.Gather(b, pairs))
            return [op.ScatterElements(simple, pairs, traced)]

        (shared,) = branch(any_true(is_tangled), with_the_tangled, lambda: [simple])
        shared = cast(shared, self.areas.dtype)
        both = pick(self.areas, first) + pick(self.areas, second)
        return op.Where(shared > both * _NEGLIGIBLE, shared / (both - shared), 0)


def coordinates_of(boxes: Value) -> list[Value]:
    """x and y, as [vertices, polygons]. Broadcasting is fastest with the long axis last."""
    columns = transpose(boxes, [1, 0])
    return [op.Gather(columns, np.arange(axis, known_size(boxes, 1), 2)) for axis in (0, 1)]


def _following(x: Value, axis: int = 0) -> Value:
    """Each vertex's successor."""
    return op.Gather(x, np.roll(np.arange(known_size(x, axis)), -1), axis=axis)


def _shoelace_areas(xs: Value, ys: Value) -> Value:
    """Summed in Paddle's order, since rounding decides whether a flat polygon has an area."""
    terms = xs * _following(ys) - ys * _following(xs)
    total = reduce(op.Add, split_axis(terms, [1] * known_size(terms, 0), 0))
    return reshape(op.Abs(total * 0.5), [xs.shape[1]])


def _is_tangled(xs: Value, ys: Value) -> Value:
    """Whether any two edges meet, other than neighbours."""
    count = known_size(xs, 0)
    run, rise = (unsqueeze(_following(x) - x, 1) for x in (xs, ys))
    # [edges, vertices, polygons]: on which side of the edge's line the vertex lies.
    sides = op.Sign(run * (ys - unsqueeze(ys, 1)) - rise * (xs - unsqueeze(xs, 1)))
    reaches = ~op.Equal(sides, _following(sides, 1))
    distances = np.subtract.outer(np.arange(count), np.arange(count)) % count
    is_distant = ((distances > 1) & (distances < count - 1))[..., None]
    meets = reaches & transpose(reaches, [1, 0, 2]) & is_distant
    return op.ReduceSum(cast(meets, FLOAT32), [0, 1], keepdims=0) > 0


def _shared_areas(first: Value, second: Value) -> Value:
    """The area of intersection of simple polygons, convex or not, of either winding.

    A polygon is what lies under its edges that run one way, less what lies under those that
    run back. So the intersection is half the signed sum of the areas between an edge of one and
    an edge of the other. No vertex is classified, so edges that coincide need no care.
    """
    (x1, y1, slope1, left1, right1, way1) = (unsqueeze(x, 1) for x in _edges(first))
    (x2, y2, slope2, left2, right2, way2) = _edges(second)
    left = op.Max(left1, left2)
    width = op.Max(op.Min(right1, right2) - left, 0)
    start = (y1 + slope1 * (left - x1)) - (y2 + slope2 * (left - x2))
    end = start + (slope1 - slope2) * width
    # Edges that cross enclose two triangles, which is less than the trapezium.
    gaps = op.Abs(start) + op.Abs(end)
    mean_gap = gaps * 0.5 + op.Min(start * end, 0) / (gaps + 1e-30)
    return op.Abs(op.ReduceSum(mean_gap * width * way1 * way2, [0, 1], keepdims=0)) * 0.5


def _edges(points: Value) -> list[Value]:
    """Each edge's first x and y, slope, least and greatest x, and direction along x."""
    xs, ys = coordinates_of(points)
    ends = _following(xs)
    run = ends - xs
    slopes = (_following(ys) - ys) / op.Where(op.Equal(run, 0), 1, run)
    return [xs, ys, slopes, op.Min(xs, ends), op.Max(xs, ends), op.Sign(run)]
