"""The reverse of broadcasting."""

from collections.abc import Sequence
from itertools import zip_longest

from paddleops.converter.base.errors import require
from paddleops.converter.toolkit import Dim, Value, maximum, op, reshape
from paddleops.converter.toolkit.shapes import broadcast_size


def broadcast_shape(a: Sequence[Dim], b: Sequence[Dim]) -> list[Dim]:
    pairs = zip_longest(reversed(a), reversed(b), fillvalue=1)
    return [broadcast_size(*pair) for pair in pairs][::-1]


def sum_copies(grad: Value, shape: Sequence[Dim]) -> Value:
    """The gradient of a tensor of that shape, given that of a broadcast or tiled one.

    Each axis that may have grown is split into [copies, size], which also serves a size that turns
    out to be 1 only at run time.
    """
    require(grad.rank >= len(shape), "the gradient has fewer axes than the operand")
    sizes: list[Dim] = []
    summed = []
    padded = [1] * (grad.rank - len(shape)) + list(shape)
    for grown, size in zip(grad.shape, padded, strict=True):
        if grown != size:
            summed.append(len(sizes))
            sizes.append(grown // maximum(size, 1))
        if grown == size or size != 1:
            sizes.append(size)
    if summed:
        grad = op.ReduceSum(reshape(grad, sizes), summed, keepdims=0)
    return reshape(grad, shape)
