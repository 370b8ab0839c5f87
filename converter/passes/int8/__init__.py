"""Suit a quantised graph to the target: integer kernels, or plain QDQ that no fusion can spoil.

These run after the rewrites, which would undo what they put between the nodes.
"""

from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.target import Pass, Target
from paddleops.converter.passes.int8 import exact_kernels, float_kernels
from paddleops.converter.passes.int8.integer_kernels import use_integer_kernels

# The first opset with a scale for each channel, and with Clip and MaxPool of uint8.
FIRST_OPSET = 13


def int8_passes(target: Target, opset: int) -> "dict[str, Pass | None]":
    if target.integer_kernels and opset >= FIRST_OPSET:
        return {"int8_integer_kernels": use_integer_kernels}
    return {
        "int8_exact_kernels": Rules.of(exact_kernels),
        "int8_float_kernels": None if target.uint8 else Rules.of(float_kernels),
    }
