"""TensorRT's ONNX parser."""

from dataclasses import replace

from paddleops.converter import workarounds
from paddleops.converter.base.dtypes import is_float
from paddleops.converter.base.errors import require
from paddleops.converter.export.targets import portable
from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Node
from paddleops.converter.passes.scan_to_loop import scan_as_loop
from paddleops.converter.workarounds.tensorrt import portable_rules, rules
from paddleops.converter.workarounds.tensorrt.obstacles import obstacle
from paddleops.converter.workarounds.tensorrt.operators import LAST_OPSET, MOST_NMS_BOXES
from paddleops.converter.workarounds.tensorrt.sorting import replace_top_k


def _require_opset(traced: Traced) -> Traced:
    message = f"TensorRT reads opsets up to {LAST_OPSET}: use --opset {LAST_OPSET} or lower"
    require(traced.graph.opset <= LAST_OPSET, message)
    return traced


def _scans_integers(node: Node) -> bool:
    """TensorRT's Scan takes only floats, and its Loop takes anything."""
    tensors = [*node.operands, *node.attributes["body"].outputs]
    return not all(is_float(x.dtype) for x in tensors)


TARGET = replace(
    portable.TARGET,
    name="tensorrt",
    # The file runs in ONNX Runtime too, which is where it is validated.
    workarounds=Rules([*Rules.of(rules, portable_rules), *workarounds.ONNX_RUNTIME]),
    on_gpu=True,
    data_checks=False,
    varying_sizes=False,
    most_nms_boxes=MOST_NMS_BOXES,
    stable_top_k=True,  # once `replace_top_k` has run
    plain_qdq=True,
    float64=False,
    obstacle=obstacle,
    passes={
        "opset_limit": _require_opset,
        "scan_to_loop": Rules([replace(scan_as_loop, when=_scans_integers)]),
        "top_k": replace_top_k,
    },
)
