"""Suit a quantised graph to the target: integer kernels, or plain QDQ that no fusion can spoil.

These run after the rewrites, which would undo what they put between the nodes.
"""

from functools import partial

from paddleops.converter.base.errors import require
from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.target import Pass, Target
from paddleops.converter.passes.int8 import exact_kernels, float_kernels
from paddleops.converter.passes.int8.integer_kernels import use_integer_kernels

# The first opset with a scale for each channel, and with Clip and MaxPool of uint8.
FIRST_OPSET = 13
QUANTIZE = "int8"


def int8_passes(target: Target, opset: int, quantize: "Pass | None") -> "dict[str, Pass | None]":
    """`quantize` is the pass of `--int8`, which runs the model and so lives in a later package."""
    if quantize is not None:
        require(
            target.integer_kernels or target.fuses_qdq,
            f"--int8 would be slower than float on the target {target.name}, which has no integer "
            "kernels for it. Use --fp16, or --int8 with another target.",
        )
        kernels = partial(use_integer_kernels, is_approximate=True)
        return {
            QUANTIZE: quantize,
            "int8_integer_kernels": kernels if target.integer_kernels else None,
        }
    if target.plain_qdq:
        return {}
    if target.integer_kernels and opset >= FIRST_OPSET:
        return {"int8_integer_kernels": use_integer_kernels}
    return {
        "int8_exact_kernels": Rules.of(exact_kernels),
        "int8_float_kernels": None if target.uint8 else Rules.of(float_kernels),
    }
