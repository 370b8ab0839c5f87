"""Layers that later opsets have as one operator, which a GPU runs as one kernel.

Only float32 is matched: ONNX Runtime's CPU kernels have no float64, and widen float16 anyway.
"""

from paddleops.converter.graph.rule import Rules
from paddleops.converter.passes.fusions import attention, gelu, rms_normalization, rotary_embedding

_FIRST_OPSETS = {gelu: 20, attention: 23, rms_normalization: 23, rotary_embedding: 23}


def fusions_for(opset: int) -> Rules | None:
    modules = [module for module, first in _FIRST_OPSETS.items() if opset >= first]
    return Rules.of(*modules) if modules else None
