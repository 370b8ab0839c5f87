"""The cost volume of optical flow networks: each pixel against its neighbours in another frame."""

from itertools import product
from typing import Literal

from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import LIST_ITEMS, require_at_most
from paddleops.converter.ops import lowers
from paddleops.converter.ops._windows import pad_axes
from paddleops.converter.toolkit import Value, fail_if, op
from paddleops.converter.toolkit.checks import require_shape


@lowers("correlation", near_zero="sums")
def correlation(
    input1: Value,
    input2: Value,
    *,
    pad_size: int,
    kernel_size: Literal[1],
    max_displacement: int,
    stride1: int,
    stride2: int,
    corr_type_multiply: Literal[1] = 1,
) -> Value:
    """With a larger kernel, Paddle reads outside the frames."""
    require(input1.rank == 4, f"Input1 must have rank 4, not {input1.rank}")
    require(min(stride1, stride2) > 0, "the strides must be positive")
    require(min(pad_size, max_displacement) >= 0, "a pad or a displacement is negative")
    reach = max_displacement // stride2 * stride2
    shifts = range(-reach, reach + 1, stride2)
    require_at_most(len(shifts) ** 2, LIST_ITEMS, "displacements")
    input2 = require_shape(input2, input1.shape, "Input2")
    spans = [size + 2 * (pad_size - max_displacement) for size in input1.shape[2:]]
    for span in spans:
        input1 = fail_if(input1, span < 1, "the frames are too small for max_displacement")
    shape = [*input1.shape[:2], *((span + stride1 - 1) // stride1 for span in spans)]
    pads = dict.fromkeys((2, 3), (pad_size, pad_size))
    first, second = pad_axes(input1, pads), pad_axes(input2, pads)

    def shifted(x: Value, shift: tuple[int, ...]) -> Value:
        starts = [max_displacement + offset for offset in shift]
        ends = [start + span for start, span in zip(starts, spans, strict=True)]
        return op.Slice(x, starts, ends, [2, 3], [stride1] * 2, shape=shape)

    centres = shifted(first, (0, 0))
    costs = [op.ReduceMean(centres * shifted(second, by), [1]) for by in product(shifts, repeat=2)]
    return op.Concat(*costs, axis=1)
