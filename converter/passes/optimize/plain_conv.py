"""The convolutions that rules take apart: 2-D, float32 and ungrouped, with constant weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, Array
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.pattern import one_of
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.program.ir import Weight

_CONV = one_of(("Conv", "ConvTranspose"), ...)
_SMALLEST_NORMAL = np.finfo(FLOAT32).tiny


@dataclass(frozen=True)
class PlainConv:
    node: Node
    x: Value
    weight: Value
    bias: Value | None
    sizes: tuple[int, ...]  # of the weight
    strides: list[int]
    pads: list[int]

    @classmethod
    def of(cls, node: Node, op_type: str = "Conv") -> "PlainConv | None":
        if node.op_type != op_type or _CONV.match(node) is None:
            return None
        x, weight, *bias = node.operands
        if x.dtype != FLOAT32 or x.dims is None or not all(term.weight for term in (weight, *bias)):
            return None
        given, sizes = node.attributes, weight.static_shape or ()
        if len(sizes) != 4 or 0 in sizes or given.keys() & {"auto_pad", "output_shape"}:
            return None
        is_dilated = max(given.get("dilations", [1])) > 1
        if is_dilated or given.get("group", 1) > 1 or any(given.get("output_padding", ())):
            return None
        strides, pads = list(given.get("strides", [1, 1])), list(given.get("pads", [0] * 4))
        return cls(node, x, weight, bias[0] if bias else None, sizes, strides, pads)

    @property
    def kernel(self) -> list[int]:
        return list(self.sizes[2:])

    @property
    def is_pointwise(self) -> bool:
        return self.kernel == self.strides == [1, 1] and not any(self.pads)


def derive_weight(shape: Sequence[int], compute: Callable[..., Array], *sources: Value) -> Value:
    """A constant that is computed from others, in float64, when it is written."""

    def read() -> Array:
        arrays = [np.asarray(source.constant, FLOAT64) for source in sources]
        with np.errstate(all="ignore"):
            array = compute(*arrays).astype(FLOAT32).reshape(shape)
        return np.where(np.abs(array) < _SMALLEST_NORMAL, np.float32(0), array)

    return current().weight(Weight(FLOAT32, tuple(shape), read))
