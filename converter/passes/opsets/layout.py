"""Ways of moving and masking elements that older opsets lack."""

from itertools import accumulate, pairwise
from typing import Any

from paddleops.converter.base.dtypes import BOOL, INT32, INT64
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.opsets.table import below
from paddleops.converter.toolkit.shapes import (
    arange,
    cast,
    numbers_of,
    reshape,
    slice_axis,
    unsqueeze,
)


@below(14, "Reshape", when=lambda node: "allowzero" in node.attributes)
def _reshape(x: Value, shape: Value, *, allowzero: int) -> Value:
    """A size of 0 copies the operand's own, so give the operand an empty axis at each of them."""
    ones_and_zeros = op.Concat(cast(cast(shape, BOOL), INT64), [1], axis=0)
    return op.Reshape(op.Expand(op.Reshape(x, [-1]), ones_and_zeros), shape)


@below(13, "Split", when=lambda node: len(node.inputs) == 2 and not node.inputs[1].weight)
def _split(x: Value, sizes: Value, *, axis: int) -> list[Value]:
    edges = accumulate(numbers_of(sizes), initial=0)
    return [slice_axis(x, start, end, axis) for start, end in pairwise(edges)]


@below(13, "Pad", when=lambda node: node.inputs[0].dtype == BOOL)
def _pad(x: Value, pads: Value, fill: Value | None = None, **attributes: Any) -> Value:
    fill = None if fill is None else cast(fill, INT32)
    return cast(op.Pad(cast(x, INT32), pads, fill, **attributes), BOOL)


@below(14, "Trilu")
def _trilu(x: Value, diagonal: Value, *, upper: int) -> Value:
    offsets = arange(x.shape[-1]) - unsqueeze(arange(x.shape[-2]), 1) - reshape(diagonal, [])
    return op.Where(offsets < 0 if upper else offsets > 0, cast(0, x.dtype), x)
