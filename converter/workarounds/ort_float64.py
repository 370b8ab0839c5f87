"""Float64 forms of the ops that ONNX Runtime has only in float32."""

from collections.abc import Callable, Sequence
from typing import Any

from paddleops.converter.base.dtypes import FLOAT64
from paddleops.converter.graph.emit import op, stands_in_for
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import (
    arange,
    move_axis,
    product,
    reshape,
    transpose,
    unsqueeze,
)

Decomposition = Callable[..., Value]


def in_float64(op_type: str) -> Callable[[Decomposition], Decomposition]:
    """Register a function of the op's inputs, with its attributes as keywords."""

    def register(decomposition: Decomposition) -> Decomposition:
        @stands_in_for(op_type)
        def stand_in(
            _: str, inputs: list[Any], attributes: dict[str, Any], count: int
        ) -> list[Value] | None:
            applies = inputs[0].dtype == FLOAT64 and count == 1
            return [decomposition(*inputs, **attributes)] if applies else None

        return decomposition

    return register


@in_float64("Conv")
def _conv(
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    strides: Sequence[int],
    pads: Sequence[int],
    dilations: Sequence[int],
    group: int,
    kernel_shape: Sequence[int] = (),
) -> Value:
    """Gather each window into a column, and multiply."""
    batch, spatial = x.shape[0], x.rank - 2
    filters, channels, *kernel = weight.shape
    sizes = [size + pads[i] + pads[spatial + i] for i, size in enumerate(x.shape[2:])]
    x = op.Pad(x, [0, 0, *pads[:spatial], 0, 0, *pads[spatial:]], shape=[*x.shape[:2], *sizes])
    counts = [
        (size - dilation * (k - 1) - 1) // stride + 1
        for size, k, stride, dilation in zip(sizes, kernel, strides, dilations, strict=True)
    ]
    for i in reversed(range(spatial)):
        taps = unsqueeze(arange(kernel[i]) * dilations[i], 1) + arange(counts[i]) * strides[i]
        x = op.Gather(x, taps, axis=2 + i)
    # The batch joins the columns: ONNX Runtime 1.23 cannot broadcast against an empty one.
    taps_first = transpose(x, [1, *range(2, x.rank, 2), 0, *range(3, x.rank, 2)])
    depth = product([channels, *kernel])
    columns = reshape(taps_first, [group, depth, product([batch, *counts])])
    y = reshape(weight, [group, filters // group, depth]) @ columns
    y = move_axis(reshape(y, [filters, batch, *counts]), 1, 0)
    return y if bias is None else y + reshape(bias, [filters] + [1] * spatial)
