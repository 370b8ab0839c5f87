"""From the opset that lowerings are written for to the one that the file states.

Nodes with no form there are decomposed into others of opset 18. Then each signature is adapted.
"""

import onnx

from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.target import OPSET
from paddleops.converter.graph.traced import Traced
from paddleops.converter.passes.opsets import (
    arithmetic,  # noqa: F401
    layers,  # noqa: F401
    layout,  # noqa: F401
    rois,  # noqa: F401
    scatters,  # noqa: F401
)
from paddleops.converter.passes.opsets.signatures import adapt_signature
from paddleops.converter.passes.opsets.table import decompose, decomposition_of

_NEWEST_IN_ONNX_RUNTIME = 28
OPSETS = range(11, min(_NEWEST_IN_ONNX_RUNTIME, onnx.defs.onnx_opset_version()) + 1)


def convert_opset(traced: Traced) -> Traced:
    """The graph in the form of its target's opset. Nothing may be emitted on it afterwards."""
    opset = traced.graph.opset
    if opset == OPSET:
        return traced
    while any(decomposition_of(node, opset) for node in traced.nodes):
        traced = replay(traced, decompose)
    return replay(traced, adapt_signature)
