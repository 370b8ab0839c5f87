"""From the opset that lowerings are written for to the one that the file states.

Nodes with no form there are first decomposed, into other nodes of opset 18. Then each is respelt.
"""

import onnx

from paddleops.converter.graph.replay import replayed
from paddleops.converter.graph.target import OPSET
from paddleops.converter.graph.traced import Traced, reachable
from paddleops.converter.passes.opsets import (
    arithmetic,  # noqa: F401
    layers,  # noqa: F401
    layout,  # noqa: F401
    rois,  # noqa: F401
    scatters,  # noqa: F401
)
from paddleops.converter.passes.opsets.signatures import respelt
from paddleops.converter.passes.opsets.table import decomposed, decomposition_of

_NEWEST_IN_ONNX_RUNTIME = 28
OPSETS = range(11, min(_NEWEST_IN_ONNX_RUNTIME, onnx.defs.onnx_opset_version()) + 1)


def adapted(traced: Traced) -> Traced:
    """The graph in the form of its own opset. Nothing may be emitted on it afterwards."""
    if traced.graph.opset == OPSET:
        return traced
    while _can_be_decomposed(traced):
        traced = replayed(traced, decomposed)
    return replayed(traced, respelt)


def _can_be_decomposed(traced: Traced) -> bool:
    nodes = reachable(traced.outputs.values())
    for name in traced.graph.functions.keys() & {node.op_type for node in nodes}:
        nodes += reachable(traced.graph.functions[name].outputs)
    return any(decomposition_of(node, traced.graph.opset) for node in nodes)
