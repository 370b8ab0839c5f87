"""Faults of ONNX Runtime's CUDA provider, as read in the source of release 1.27.

A default file must be right there too, so each replacement is also exact, and cheap, on the CPU.
`tests/support/cuda_faults.py` imitates these faults.
"""

from paddleops.converter.graph.rule import Rules
from paddleops.converter.workarounds.cuda import layers, reductions, scatters, top_k

FAULTS = Rules.of(reductions, scatters, top_k, layers)
