"""Boxes for the cases of the detection ops."""

import numpy as np

from support.harness import floats


def boxes(*shape, size=20.0, dtype="float32", seed=0):
    """Boxes that often overlap."""
    low = floats(*shape, 2, low=0, high=size, dtype=dtype, seed=seed)
    sides = floats(*shape, 2, low=size / 4, high=size, dtype=dtype, seed=seed + 1)
    return np.concatenate([low, low + sides], axis=-1)


def scores(*shape, dtype="float32", seed=0):
    return floats(*shape, low=0, high=1, dtype=dtype, seed=seed)


def counts(*numbers):
    return np.array(numbers, np.int32)
