"""Boxes for the cases of the detection ops."""

import numpy as np

from support.harness import floats


def boxes(*shape, size=20.0, dtype="float32", seed=0):
    """Boxes that often overlap."""
    low = floats(*shape, 2, low=0, high=size, dtype=dtype, seed=seed)
    sides = floats(*shape, 2, low=size / 4, high=size, dtype=dtype, seed=seed + 1)
    return np.concatenate([low, low + sides], axis=-1)


def polygons(*shape, vertices=4, dtype="float32"):
    """Polygons that often overlap. Their outlines do not cross, and not all are convex."""
    turns = np.arange(vertices) + floats(*shape, vertices, low=0, high=0.9)
    angles = turns * (2 * np.pi / vertices) * np.sign(floats(*shape, 1))
    radii = floats(*shape, vertices, low=3, high=12, seed=1)
    points = np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=-1)
    points += floats(*shape, 1, 2, low=8, high=16)
    return points.reshape(*shape, 2 * vertices).astype(dtype)


def scores(*shape, dtype="float32", seed=0):
    return floats(*shape, low=0, high=1, dtype=dtype, seed=seed)


def counts(*numbers):
    return np.array(numbers, np.int32)
