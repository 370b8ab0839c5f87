"""Keep a runtime's integer kernels from changing a quantised graph's results.

These run after the rewrites, which would undo what they put between the nodes.
"""

from paddleops.converter.graph.rule import Rules
from paddleops.converter.passes.int8 import exact_kernels, float_kernels

EXACT_KERNELS = Rules.of(exact_kernels)
FLOAT_KERNELS = Rules.of(float_kernels)
