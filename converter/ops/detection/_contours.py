"""The intersection of polygons whose outlines cross or touch themselves, as Paddle measures it.

Its clipper fills by the even-odd rule, and Paddle adds up the areas of all the contours that it
gets, those of holes too. So the contours must be traced. The plane is cut into horizontal bands
at every vertex and crossing, and the pieces of outline in the bands are then joined end to end.
"""

from dataclasses import dataclass

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT64
from paddleops.converter.toolkit import (
    Value,
    arange,
    cast,
    full,
    loop,
    minimum,
    op,
    slice_axis,
    split_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.sorting import (
    ascending_order,
    flat,
    pick,
    stable_order,
    top,
    true_positions,
)

# Pairs are taken in batches, whose tables have at most about this many entries.
_TABLE = 2**23
# Places that are nearer than this, as a part of the pair's extent, are the same.
_CLOSE = 2.0**-34
# The ends of pieces are rounded to this many steps of the extent, so that those that meet tie.
_STEPS = 1e7 * np.pi


@dataclass(frozen=True)
class _Edges:
    """[rows, edges]: the first polygon's edges, and then the second's."""

    x: Value
    y: Value
    slope: Value  # of x against y
    low: Value
    high: Value

    def at(self, rows: Value) -> "_Edges":
        return _Edges(*(op.Gather(field, rows) for field in vars(self).values()))

    def x_at(self, y: Value) -> Value:
        return self.x + self.slope * (y - self.y)


def known_size(x: Value, axis: int) -> int:
    """The size of an axis that counts coordinates, vertices or edges."""
    size = x.shape[axis]
    assert isinstance(size, int)
    return size


def contour_areas(first: Value, second: Value) -> Value:
    """The total for each of one or more pairs of polygons, in float64."""
    count, size = first.shape[0], _TABLE // known_size(first, 1) ** 4

    def measure_batch(step: Value, areas: Value) -> list[Value]:
        start, end = step * size, minimum((step + 1) * size, count)
        more = _measure(slice_axis(first, start, end), slice_axis(second, start, end))
        return [op.Concat(areas, more, axis=0)]

    return loop(measure_batch, [full([0], 0, FLOAT64)], trips=(count + size - 1) // size)[0]


def _measure(first: Value, second: Value) -> Value:
    edges, unit_area = _scaled_edges(first, second)
    pairs, lows, highs = _bands(edges)
    edges = edges.at(pairs)
    middles = (lows + highs) * 0.5
    xs = op.Where((edges.low < middles) & (middles < edges.high), edges.x_at(middles), np.inf)
    # The area to the left of each piece, with its sign.
    sides = _sides(xs)
    terms = op.Where(op.Equal(sides, 0), 0, xs) * sides * (highs - lows)
    zeros = full(unit_area.shape, 0, FLOAT64)
    if first.shape[1] == 8:  # quadrilaterals leave no holes
        sums = op.ReduceSum(terms, [1], keepdims=0)
        return op.ScatterElements(zeros, pairs, sums, reduction="add") * unit_area

    pieces = true_positions(~op.Equal(sides, 0))
    pieces = pick(pieces, ascending_order(pick(flat(xs), pieces)))
    bands = pieces // xs.shape[1]
    owners = pick(pairs, bands)

    # Where two contours meet in a point, the clipper joins the pieces that arrive there to each
    # other, and those that leave. A stable sort does so if the far ends come first.
    ends = op.Concat(*(pick(flat(edges.x_at(y)), pieces) for y in (highs, lows)), axis=0)
    borders = op.Concat(bands + owners + 1, bands + owners, axis=0)
    order = stable_order(cast(op.Round(ends * _STEPS), INT64))
    contours = _label_contours(pick(order, stable_order(pick(borders, order))))

    terms = pick(flat(terms), pieces)
    areas = op.ScatterElements(full(terms.shape, 0, FLOAT64), contours, terms, reduction="add")
    return op.ScatterElements(zeros, owners, op.Abs(areas), reduction="add") * unit_area


def _scaled_edges(first: Value, second: Value) -> tuple[_Edges, Value]:
    """The edges of each pair, moved and scaled to fill the unit square, and that square's area."""
    points = op.Concat(first, second, axis=1)
    scaled, extents = [], []
    for axis in (0, 1):
        places = op.Gather(points, np.arange(axis, known_size(points, 1), 2), axis=1)
        places = places - op.ReduceMin(places, [1])
        extents.append(op.ReduceMax(places, [1]))
        scaled.append(places / extents[-1])
    x, y = scaled
    following = np.roll(np.arange(known_size(x, 1)).reshape(2, -1), -1, axis=1).ravel()
    next_x, next_y = (op.Gather(places, following, axis=1) for places in scaled)
    slope = (next_x - x) / op.Where(op.Equal(next_y, y), 1, next_y - y)
    return _Edges(x, y, slope, op.Min(y, next_y), op.Max(y, next_y)), flat(extents[0] * extents[1])


def _bands(edges: _Edges) -> tuple[Value, Value, Value]:
    """Each band's pair, and columns of its least and greatest y. No edges cross within one."""
    a, b = (
        _Edges(*(op.Gather(field, which, axis=1) for field in vars(edges).values()))
        for which in np.nonzero(np.tri(known_size(edges.x, 1), k=-1))
    )
    crossings = a.y + (b.x_at(a.y) - a.x) / (a.slope - b.slope)
    is_on_both = (crossings > op.Max(a.low, b.low)) & (crossings < op.Min(a.high, b.high))
    cuts = op.Concat(edges.y, op.Where(is_on_both, crossings, 0), axis=1)
    count = cuts.shape[1]
    cuts, _ = top(cuts, count, largest=False)
    lows, highs = slice_axis(cuts, 0, count - 1, 1), slice_axis(cuts, 1, count, 1)
    bands = true_positions(highs - lows > _CLOSE)
    lows, highs = (unsqueeze(pick(flat(y), bands), 1) for y in (lows, highs))
    return bands // (count - 1), lows, highs


def _sides(xs: Value) -> Value:
    """[bands, edges]: -1 where the intersection starts at the edge, 1 where it ends, else 0."""
    count = known_size(xs, 1)
    halves, xs = [count // 2] * 2, transpose(xs, [1, 0])
    # [other edges, edges, bands]
    is_left = cast(unsqueeze(xs, 1) < xs - _CLOSE, FLOAT32)
    is_not_right = cast(unsqueeze(xs, 1) < xs + _CLOSE, FLOAT32)

    def is_inside(passed: Value) -> Value:
        counts = [op.ReduceSum(half, [0], keepdims=0) for half in split_axis(passed, halves, 0)]
        in_first, in_second = (number - op.Floor(number * 0.5) * 2 for number in counts)
        return in_first * in_second

    # Of edges that coincide, the first stands for all.
    twins = (is_not_right - is_left) * np.tri(count, k=-1).T[..., None]
    is_first = cast(op.ReduceSum(twins, [0], keepdims=0) < 1, FLOAT32)
    sides = (is_inside(is_left) - is_inside(is_not_right)) * is_first
    return cast(transpose(sides, [1, 0]), FLOAT64)


def _label_contours(order: Value) -> Value:
    """The first piece of each piece's contour.

    Piece i has the ends i and i + count. `order` lists the ends so that each two are joined.
    """
    ends = order.shape[0]
    count = ends // 2
    places = arange(ends)
    partners = op.ScatterElements(order, order, pick(order, places + 1 - places % 2 * 2))
    is_second = cast(places >= count, INT64)
    onward = pick(places + count - is_second * ends, partners)

    def double_reach(_: Value, labels: Value, ahead: Value, reach: Value) -> list[Value]:
        return [op.Min(labels, pick(labels, ahead)), pick(ahead, ahead), reach * 2]

    labels, _, _ = loop(
        double_reach,
        [places - is_second * count, onward, cast(1, INT64)],
        proceed=lambda _, __, reach: reach < count,
    )
    return slice_axis(labels, 0, count)
