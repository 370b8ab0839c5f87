"""Sampling an image or a volume at the points of a grid, by gathering."""

import itertools
from collections.abc import Sequence
from functools import reduce

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.elementary import round_ties_away
from paddleops.converter.toolkit.shapes import broadcast_to, cast, product, reshape


def sample_grid(
    x: Value, grid: Value, mode: str, padding_mode: str, align_corners: bool, ties: str
) -> Value:
    shape = [*x.shape[:2], *grid.shape[1:-1]]
    points = reshape(cast(grid, x.dtype), [grid.shape[0], 1, product(shape[2:]), x.rank - 2])
    places = [
        _places(op.Gather(points, coordinate, axis=3), size, padding_mode, align_corners)
        for coordinate, size in zip(reversed(range(x.rank - 2)), x.shape[2:], strict=True)
    ]
    if mode == "nearest":
        if ties == "away" and x.rank == 5:
            # The releases that round so also test a volume's bounds before they round.
            places = list(map(_outside_unless_within, places, x.shape[2:]))
        nearest = op.Round if ties == "even" else round_ties_away
        y = _sample(x, [nearest(place) for place in places])
    else:
        y = _interpolate(x, places)
    return reshape(y, shape)


def _places(coordinates: Value, size: Dim, padding_mode: str, align_corners: bool) -> Value:
    """Coordinates in elements, brought inside the axis unless zeros surround it."""
    last, margin = cast(size - 1, coordinates.dtype), 0 if align_corners else 0.5
    extent = last + 2 * margin
    places = (coordinates + 1) * (extent * 0.5) - margin
    if padding_mode == "reflection":
        distance, period = op.Abs(places + margin), op.Max(extent * 2, 1)
        phase = distance - op.Floor(distance / period) * period
        places = op.Min(phase, period - phase) - margin
    return places if padding_mode == "zeros" else op.Min(op.Max(places, 0), last)


def _outside_unless_within(places: Value, size: Dim) -> Value:
    return op.Where((places >= 0) & (places <= cast(size - 1, places.dtype)), places, -1)


def _interpolate(x: Value, places: Sequence[Value]) -> Value:
    lows = [op.Floor(place) for place in places]
    neighbours = [
        [(low, low + 1 - place), (low + 1, place - low)]
        for low, place in zip(lows, places, strict=True)
    ]
    terms = [
        _sample(x, [index for index, _ in corner]) * reduce(op.Mul, (w for _, w in corner))
        for corner in itertools.product(*neighbours)
    ]
    return reduce(op.Add, terms)


def _sample(x: Value, indices: Sequence[Value]) -> Value:
    """[N, C, points] at whole-numbered places of shape [N, 1, points], and 0 outside x."""
    is_inside = reduce(
        op.And,
        (
            (i >= 0) & (i < cast(size, x.dtype))
            for i, size in zip(indices, x.shape[2:], strict=True)
        ),
    )
    offsets: Dim = 0
    for index, size in zip(indices, x.shape[2:], strict=True):
        offsets = offsets * size + cast(op.Where(is_inside, index, 0), INT64)
    planes = reshape(x, [*x.shape[:2], product(x.shape[2:])])
    everywhere = broadcast_to(cast(offsets, INT64), [*x.shape[:2], is_inside.shape[2]])
    return op.Where(is_inside, op.GatherElements(planes, everywhere, axis=2), 0)
