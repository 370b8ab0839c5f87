"""The overlap of polygons, by cutting the plane into bands in which no two edges cross."""

import heapq
from collections import defaultdict
from itertools import pairwise, product

import numpy as np

from paddleops.converter.base.dtypes import Array

# Places that are nearer than this, as a part of the pair's extent, are the same.
_CLOSE = 1e-10


def polygon_iou(boxes: Array, other: Array) -> Array:
    """Of each row of x1, y1, x2, y2, ... with one other."""
    many, one = boxes.reshape(len(boxes), len(other) // 2, 2), other.reshape(-1, 2)
    areas, area = _area(many), _area(one)
    is_near = ((many.min(1) < one.max(0)) & (many.max(1) > one.min(0))).all(1)
    is_near &= (areas * area != 0) & np.isfinite(areas + area)
    shared = np.zeros(len(boxes), boxes.dtype)
    shared[is_near] = [_shared_area(polygon, one) for polygon in many[is_near]]
    return np.where(shared == 0, 0, shared / (areas + area - shared))


def _area(points: Array) -> Array:
    """By the shoelace formula, in which the lobes of a figure of eight cancel."""
    following = np.roll(points, -1, axis=-2)
    terms = points[..., 0] * following[..., 1] - points[..., 1] * following[..., 0]
    return np.abs(terms.cumsum(-1)[..., -1] / 2)


def _shared_area(first: Array, second: Array) -> float:
    """Paddle fills by the even-odd rule, and adds the areas of the contours, even of holes."""
    points = np.stack([first, second]).astype(np.float64)
    points -= points.min((0, 1))
    extent = points.max((0, 1))
    starts = (points / extent).reshape(-1, 2)
    steps = (np.roll(points, -1, axis=1) / extent).reshape(-1, 2) - starts
    cuts = _cuts(starts, steps)

    # [low, middle or high of the band, bands, edges]
    heights = np.stack([cuts[:-1], (cuts[:-1] + cuts[1:]) / 2, cuts[1:]])
    along = (heights[..., None] - starts[:, 1]) / steps[:, 1]
    xs = np.where((along[1] > 0) & (along[1] < 1), starts[:, 0] + along * steps[:, 0], 2)
    order = xs[1].argsort(axis=1)
    xs = np.take_along_axis(xs, order[None], axis=2)
    is_of_first = order < len(first)
    is_filled = (is_of_first.cumsum(1) % 2 & (~is_of_first).cumsum(1) % 2)[:, :-1] == 1
    widths = np.diff(xs[1])
    is_filled &= widths > _CLOSE
    if len(first) == 4 or is_filled.sum(1).max() < 2:  # there can be no hole
        return float((widths * is_filled).sum(1) @ np.diff(cuts) * extent.prod())
    bands = [_borders(xs[:, band].T, is_filled[band]) for band in range(len(cuts) - 1)]
    return float(_area_by_depth(bands, np.diff(cuts)) * extent.prod())


def _cuts(starts: Array, steps: Array) -> Array:
    """The heights of the vertices and of the crossings of edges, in order."""

    def cross(a: Array, b: Array) -> Array:
        return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]

    along = cross(starts - starts[:, None], steps) / cross(steps[:, None], steps)
    is_within = (along > 0) & (along < 1)
    crossings = (starts[:, 1:] + along * steps[:, 1:])[is_within & is_within.T]
    cuts = np.sort(np.concatenate([starts[:, 1], crossings]))
    return cuts[np.diff(cuts, prepend=-1) > _CLOSE]


def _borders(edges: Array, is_filled: Array) -> Array:
    """The edges between a band's cells, which are empty and filled by turns, and two beyond."""
    borders = [np.full(3, -1.0)]
    for left, right in zip(edges[:-1][is_filled], edges[1:][is_filled], strict=True):
        if left[1] - borders[-1][1] > _CLOSE:
            borders += [left, right]
        else:
            borders[-1] = right
    return np.array([*borders, np.full(3, 2.0)])


def _area_by_depth(bands: list[Array], heights: Array) -> float:
    """A cell counts once for each contour around it: the fewest crossed on a way to the outside."""
    neighbours = defaultdict(list)
    queue = []

    def join(a: tuple[int, int], b: tuple[int, int]) -> None:
        neighbours[a].append(b)
        neighbours[b].append(a)

    for band, borders in enumerate(bands):
        widths = np.diff(borders, axis=0)
        queue += [(0, (band, 0)), (0, (band, len(widths) - 1))]
        for cell in range(1, len(widths) - 1):
            # Where a cell narrows to a point, the clipper joins those to its left and right.
            if widths[cell].min() < _CLOSE:
                join((band, cell - 1), (band, cell + 1))
            if band in (0, len(bands) - 1) and widths[cell, 2 if band else 0] > _CLOSE:
                queue.append((cell % 2, (band, cell)))
        for cell in range(1, len(widths)):
            join((band, cell - 1), (band, cell))
    for band, (below, above) in enumerate(pairwise(bands)):
        for i, j in product(range(len(below) - 1), range(len(above) - 1)):
            if min(below[i + 1, 2], above[j + 1, 0]) - max(below[i, 2], above[j, 0]) > _CLOSE:
                join((band, i), (band + 1, j))

    depths: dict[tuple[int, int], int] = {}
    heapq.heapify(queue)
    while queue:
        depth, here = heapq.heappop(queue)
        if here not in depths:
            depths[here] = depth
            for there in neighbours[here]:
                heapq.heappush(queue, (depth + (here[1] + there[1]) % 2, there))
    return sum(
        depth * heights[band] * (bands[band][cell + 1, 1] - bands[band][cell, 1])
        for (band, cell), depth in depths.items()
    )
