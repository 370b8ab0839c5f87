"""Pooling to a fixed size from any input: spatial pyramids, and fractional windows."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.nn._bins import LOWEST, Bins, first_maxima, reduce_bins, require_planes
from paddleops.converter.ops.tensor.random import draw_uniform
from paddleops.converter.toolkit import Dim, Value, arange, as_rows, cast, fail_if, op, unsqueeze

_TALLEST_PYRAMID = 15  # the next has more bins than Paddle can count


@lowers("spp")
def spp(x: Value, *, pyramid_height: int, pooling_type: Literal["max", "avg"]) -> Value:
    require(
        1 <= pyramid_height <= _TALLEST_PYRAMID,
        f"pyramid_height must be from 1 to {_TALLEST_PYRAMID}",
    )
    height, width = require_planes(x, 4).shape[2:]
    levels = []
    for level in range(pyramid_height):
        rows, columns = _centred_bins(height, 2**level), _centred_bins(width, 2**level)
        if pooling_type == "max":
            levels.append(reduce_bins("ReduceMax", x, [rows, columns], LOWEST))
        else:
            areas = unsqueeze(rows.lengths_within(0, height), 1) * columns.lengths_within(0, width)
            levels.append(reduce_bins("ReduceSum", x, [rows, columns], 0) / cast(areas, x.dtype))
    return op.Concat(*map(as_rows, levels), axis=1)


def _centred_bins(size: Dim, count: int) -> Bins:
    length = (size + (count - 1)) // count
    starts = arange(count) * length - (length * count - size + 1) // 2
    return Bins(starts, starts + length, length)


def fractional_max_pool(
    rank: int,
    x: Value,
    *,
    output_size: Sequence[int],
    kernel_size: Sequence[int] = (),
    random_u: float = 0.0,
    return_mask: bool = True,
) -> tuple[Value, Value]:
    """A kernel size of 0 makes the windows meet. A `random_u` of 0 is drawn at each run."""
    sizes = require_planes(x, rank).shape[2:]
    kernel = kernel_size or [0] * len(sizes)
    require(
        len(output_size) == len(kernel) == len(sizes),
        f"output_size and kernel_size must have {len(sizes)} entries",
    )
    require(min(output_size) >= 1 and min(kernel) >= 0, "an output or kernel size is too small")
    require(0 <= random_u < 1, f"random_u must be from 0 to 1, not {random_u}")
    for size, count, length in zip(sizes, output_size, kernel, strict=True):
        x = fail_if(x, size < count - 1 + length, "X is too small for the output and kernel sizes")
    u = cast(random_u, FLOAT32) if random_u else draw_uniform([], FLOAT32)
    axes = list(map(partial(_fractional_bins, u), sizes, output_size, kernel))
    # Paddle's search starts from the lowest float32, which neither NaN nor -inf replaces.
    wide = cast(x, FLOAT64 if x.dtype == FLOAT64 else FLOAT32)
    y, indices = first_maxima(op.Where(wide > LOWEST, wide, LOWEST), axes)
    return cast(y, x.dtype), op.Where(y > LOWEST, indices, -1)


lowers("fractional_max_pool2d", random_unless="random_u")(partial(fractional_max_pool, 4))
lowers("fractional_max_pool3d", random_unless="random_u")(partial(fractional_max_pool, 5))


def _fractional_bins(u: Value, size: Dim, count: int, kernel: int) -> Bins:
    """In float32 and in Paddle's order, since a rounding may move an edge."""
    if kernel:
        step = cast(size - kernel, FLOAT32) / max(count - 1, 1)
    else:
        step, whole = cast(size, FLOAT32) / count, size // count
        u = u * op.Min(
            cast(whole + 2, FLOAT32) / step - 1,
            cast(size + 1 - whole, FLOAT32) / step - (count - 1),
        )

    def edges(numbers: Value) -> Value:
        return cast((cast(numbers, FLOAT32) + u) * step, INT64) - cast(u * step, INT64)

    starts = edges(arange(count))
    if kernel:
        return Bins(starts, starts + kernel, kernel)
    return Bins(starts, edges(arange(count) + 1), size // count + 2)
