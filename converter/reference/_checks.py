"""What Paddle demands of indices and sizes, where NumPy would wrap round or broadcast."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require


def require_in_range(index: Array, sizes: int | Sequence[int], negative: bool) -> None:
    """Several sizes go with the index's last axis. If `negative`, it may count from the end."""
    ends = np.array(sizes, np.int64)
    require(negative or (index >= 0).all(), "an index is negative or out of range")
    require(((index >= -ends) & (index < ends)).all(), "an index is out of range")


def require_shape(x: Array, shape: Sequence[int], slot: str) -> None:
    message = f"{slot} must have the shape {list(shape)} to fit the other inputs"
    require(x.shape == tuple(shape), message)


def require_fills(value: Sequence[int], region: Sequence[int]) -> None:
    """Of two shapes. The value may have more leading axes, if they are of size 1."""
    places = [1] * len(value) + list(region)
    fits = all(size in (1, count) for size, count in zip(value[::-1], places[::-1], strict=False))
    require(fits, f"a value of shape {list(value)} cannot fill a region of {list(region)}")
