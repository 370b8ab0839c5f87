"""Made-up pictures. A trained model answers noise with a constant, which proves nothing."""

import numpy as np
from numpy.random import Generator

from paddleops.converter.base.dtypes import Array

# A glyph is some of these strokes, each (x0, y0, x1, y1) in a unit square.
_STROKES = np.array(
    [
        *[(0, 0, 0, 1), (1, 0, 1, 1), (0.5, 0, 0.5, 1)],
        *[(0, 0, 1, 0), (0, 0.5, 1, 0.5), (0, 1, 1, 1)],
        *[(0, 0, 1, 1), (1, 0, 0, 1)],
    ]
)


def picture(shape: tuple[int, ...], random: Generator) -> Array:
    """Shapes and lines of writing on a pale ground, as [channels, height, width] in about ±1."""
    channels, height, width = shape
    y, x = np.indices((height, width))
    canvas = 0.9 - random.uniform(0, 0.3, (channels, 1, 1)) * (x + y) / max(height + width, 1)
    for _ in range(4):
        centre_y, centre_x, radius_y, radius_x = random.uniform(0.05, [1, 1, 0.3, 0.3])
        dy, dx = abs(y / max(height, 1) - centre_y), abs(x / max(width, 1) - centre_x)
        is_inside = np.linalg.norm([dy / radius_y, dx / radius_x], random.choice([2, 8]), 0) < 1
        canvas[:, is_inside] = random.uniform(-0.6, 1, (channels, 1))
    size = min(int(height * 0.6), int(random.integers(16, 30)))
    if size >= 5:
        for top in range(size // 3, height - size, 5 * size // 2):
            _write_line(canvas, top, size, random)
    return canvas + random.normal(0, 0.02, canvas.shape)


def _write_line(canvas: Array, top: int, size: int, random: Generator) -> None:
    pitch, margin = size * 4 // 5, size // 4
    lefts = range(pitch // 2, int(canvas.shape[2] * random.uniform(0.7, 1)) - pitch, pitch)
    if lefts:
        canvas[:, top - margin : top + size + margin, : lefts[-1] + pitch + margin] = 0.9
    for left in lefts:
        cell = canvas[:, top : top + size, left : left + pitch]
        cell -= 1.8 * _glyph(size, pitch, random)


def _glyph(height: int, width: int, random: Generator) -> Array:
    """How much ink each pixel has, from 0 to 1."""
    points = np.indices((height, width))[::-1].transpose(1, 2, 0)
    thickness = height / 14
    corner, extent = thickness + 0.5, np.array([width * 0.7, height - 1]) - 2 * thickness
    distances = []
    for stroke in random.choice(_STROKES, 3, replace=False):
        start, end = corner + stroke.reshape(2, 2) * extent
        along = np.clip((points - start) @ (end - start) / np.sum((end - start) ** 2), 0, 1)
        distances.append(np.linalg.norm(points - start - along[..., None] * (end - start), axis=-1))
    return np.clip(thickness + 0.5 - np.min(distances, axis=0), 0, 1)
