"""A zero point of its own for each int8 weight of a portable file.

Under `session.x64quantprecision`, ONNX Runtime shifts each weight and its zero point to uint8, and
fails to load a model in which that meets one tensor twice.
"""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.replay import replaced
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Node, Value


def with_own_zero_points(traced: Traced) -> Traced:
    return replaced(traced, _is_signed_weight, _separated)


def _is_signed_weight(node: Node) -> bool:
    return node.op_type == "DequantizeLinear" and all(
        x is not None and x.weight and x.dtype == np.int8 for x in node.inputs[::2]
    )


def _separated(node: Node) -> Sequence[Value]:
    integers, scale, zero = node.inputs
    assert zero is not None and zero.weight
    own = current().weight(zero.weight, "zero_point")  # a named constant is never shared
    return [op.DequantizeLinear(integers, scale, own, **node.attributes)]
