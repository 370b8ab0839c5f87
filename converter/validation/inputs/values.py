"""Numbers for each feed, guessed from its name and from what the program does with it."""

import re
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from paddleops.converter.base.dtypes import Array, is_float
from paddleops.converter.program.ir import Feed, Program, lod_name
from paddleops.converter.validation.dataflow import Usage
from paddleops.converter.validation.inputs.pictures import picture
from paddleops.converter.validation.inputs.plan import Plan, channel_axis

STYLES = 6
CAUTIOUS_STYLES, PICTURE_STYLES = (1, 2), (3, 4, 5)
_LARGE_STYLE = 5
# By style, what the length of every sequence is a multiple of.
_LENGTH_UNITS = (1, 1, 1, 2, 3, 4)

Shape = tuple[int, ...]


class Inputs:
    def __init__(self, program: Program, usage: Usage, plan: Plan, seed: int) -> None:
        self._feeds = program.feeds
        self._usage = usage
        self._plan = plan
        self._seed = seed

    def arrays(self) -> dict[str, Array]:
        arrays = {}
        for number, feed in enumerate(self._feeds):
            random = np.random.default_rng([self._seed, number])
            arrays[feed.name] = np.asarray(self._numbers(feed, random)).astype(feed.dtype)
            if feed.shape and self._usage.is_used_as(feed, "sorted"):
                arrays[feed.name].sort()
            arrays |= self._lod(feed)
        return arrays

    def _lod(self, feed: Feed) -> dict[str, Array]:
        """Uneven sequences. Feeds with as many rows and sequences get the same ones."""
        if not feed.lod_level:
            return {}
        style, rows = self._plan.styles.get(feed.name, 0), self._plan.shape(feed)[0]
        unit = _LENGTH_UNITS[style] if rows % _LENGTH_UNITS[style] == 0 else 1
        counts = [self._plan.size(lod_name(feed.name, 0)) + 2 * k for k in range(feed.lod_level)]
        totals = [*counts[1:], rows // unit]
        lod = [self._offsets(*pair) for pair in zip(counts, totals, strict=True)]
        lod[-1] *= unit
        return {lod_name(feed.name, level): offsets for level, offsets in enumerate(lod)}

    def _offsets(self, count: int, total: int) -> Array:
        random = np.random.default_rng([self._seed, count, total])
        places = np.arange(1, total) if total >= count else np.arange(total + 1)
        # An odd place keeps two sequences from being equally long.
        places = places[places * 2 != total] if len(places) > count else places
        cuts = random.choice(places, max(count - 1, 0), replace=total < count)
        return np.array([0, *np.sort(cuts), total], np.int64)

    def _numbers(self, feed: Feed, random: Generator) -> Array:
        shape, style = self._plan.shape(feed), self._plan.styles.get(feed.name, 0)
        if feed.dtype == bool:
            return random.random(shape) < 0.5
        if len(shape) >= 2 and self._usage.is_used_as(feed, "positive_definite"):
            return _positive_definite(shape, random)
        if style in CAUTIOUS_STYLES:
            return _cautious(feed, shape, style, random)
        if (ids := self._usage.stored_ids(feed)) is not None and ids.size:
            return ids[random.integers(0, ids.size, shape)]
        if rows := self._usage.table_rows(feed):
            return random.integers(0, rows, shape)
        if self._usage.is_used_as(feed, "tied"):
            return random.integers(0, 3, shape)
        if shape and self._usage.is_used_as(feed, "pivots"):
            return random.integers(0, max(shape[-1], 1), shape) + 1
        is_vector = len(shape) == 1 and not feed.lod_level
        if is_vector and self._usage.is_used_as(feed, "row_offsets"):
            rows = max(size for other in self._feeds for size in self._plan.shape(other)[:1])
            return self._offsets(shape[0] - 1, rows)[: shape[0]]
        if is_vector and self._usage.is_used_as(feed, "box_offsets"):
            return self._offsets(shape[0] - 1, self._box_total(shape))[: shape[0]]
        if (axis := channel_axis(feed)) is not None:
            return _pictures(feed, shape, axis, style, random)
        if maker := self._maker(feed, shape):
            return maker(shape, random)
        if is_float(feed.dtype):
            return random.normal(0, 1, shape)
        if style == _LARGE_STYLE:
            return random.integers(16, 64, shape)  # as a position that must lie past a cache
        return random.integers(0 if shape else 1, 6, shape)

    def _maker(self, feed: Feed, shape: Shape) -> Callable[[Shape, Generator], Array] | None:
        names = " ".join([feed.name.lower(), *(u.parameter for u in self._usage.uses(feed))])
        width, is_whole = shape[-1] if shape else 0, not is_float(feed.dtype)
        has_picture = any(channel_axis(other) is not None for other in self._feeds)
        roles = [
            (r"scale_?factor|im_?scale|\bratio", not is_whole, _scale_factors),
            (r"(im|img|image)_?(info|shape|size)", width in (2, 3), self._image_info),
            (r"(rois?|box|boxes)_?num", is_whole and len(shape) == 1, self._box_counts),
            (r"roi|box|anchor|prior", width == 4 and "delta" not in feed.name, self._boxes),
            (r"len", is_whole, self._lengths),
            (r"mask", True, lambda shape, random: random.random(shape) < 0.8),
            # Whatever its name, a pair or a triple beside a picture is likely to be its size.
            (r"", has_picture and len(shape) == 2 and width in (2, 3), self._image_info),
        ]
        return next((make for role, fits, make in roles if fits and re.search(role, names)), None)

    def _image_size(self) -> Shape:
        for feed in self._feeds:
            if (axis := channel_axis(feed)) is not None:
                return self._plan.shape(feed)[1:3] if axis == 3 else self._plan.shape(feed)[2:]
        return self._plan.sizes["height"], self._plan.sizes["width"]

    def _image_info(self, shape: Shape, random: Generator) -> Array:
        """Height, width and, if there is room, scale."""
        return np.broadcast_to([*self._image_size(), 1][: shape[-1]], shape)

    def _boxes(self, shape: Shape, random: Generator) -> Array:
        corners = np.sort(random.random((*shape[:-1], 2, 2)), axis=-2) * self._image_size()[::-1]
        return corners.reshape(shape)

    def _box_counts(self, shape: Shape, random: Generator) -> Array:
        return np.diff(self._offsets(shape[0], self._box_total(shape)))

    def _box_total(self, shape: Shape) -> int:
        boxes = [self._plan.shape(feed) for feed in self._feeds if feed.shape[1:2] == (4,)]
        return min(boxes, key=len)[0] if boxes else shape[0]

    def _lengths(self, shape: Shape, random: Generator) -> Array:
        """Lengths of padded sequences, one of which fills its padding."""
        padded = [self._plan.shape(f)[1] for f in self._feeds if f.shape[1:2] not in ((), (1,))]
        longest = padded[0] if padded else self._plan.sizes["steps"]
        lengths = np.array(random.integers(1, max(longest, 1) + 1, shape))
        lengths.flat[:1] = longest
        return lengths


def _scale_factors(shape: Shape, random: Generator) -> Array:
    return random.uniform(0.8, 1.25, shape)


def _positive_definite(shape: Shape, random: Generator) -> Array:
    """If the shape is not square, a corner of such matrices."""
    size = max(shape[-2:])
    roots = random.normal(0, 1, (*shape[:-2], size, size))
    matrices = roots @ roots.swapaxes(-1, -2) / max(size, 1) + np.eye(size)
    return matrices[..., : shape[-2], : shape[-1]]


def _cautious(feed: Feed, shape: Shape, style: int, random: Generator) -> Array:
    """Numbers that a logarithm, a divisor or the smallest index will take."""
    if is_float(feed.dtype):
        return random.uniform(0.05, 0.95, shape) + (style == 2)
    return random.integers(0, 2, shape) if style == 1 else np.ones(shape)


def _pictures(feed: Feed, shape: Shape, axis: int, style: int, random: Generator) -> Array:
    """In about ±1; or, by style, as ImageNet's statistics scale them, as bytes, or as noise."""
    batch = np.empty(shape)
    for image in np.moveaxis(batch, axis, 1):
        image[...] = picture(image.shape, random)
    if feed.dtype == "uint8" or style == 4:
        return np.clip(batch * 127 + 128, 0, 255)
    return batch * 2.5 if style == 3 else random.normal(0, 1, shape) if style == 5 else batch
