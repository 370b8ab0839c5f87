"""Keep a portable file's int8 products out of the kernels that overflow.

ONNX Runtime and OpenVINO fuse a signed DequantizeLinear into the product that reads it, and on x86
processors without VNNI that kernel saturates. The default file has uint8, which TensorRT refuses.
"""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.op_sets import PRODUCTS
from paddleops.converter.graph.replay import replaced
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.quantized import is_from_int8


def with_float_products(traced: Traced) -> Traced:
    return replaced(traced, _is_signed_product, _in_float)


def _is_signed_product(node: Node) -> bool:
    return node.op_type in PRODUCTS and is_from_int8(node.operands[1])


def _in_float(node: Node) -> Sequence[Value]:
    x, weight, *bias = node.operands
    # Max changes no number. OpenVINO would take a Mul or an Add for part of the dequantiser.
    operands = [x, op.Max(weight, np.finfo(weight.dtype).min), *bias]
    product = current().node(node.op_type, operands, node.attributes, name=node.name)
    return [current().value(product, 0, x.dtype, None)]
