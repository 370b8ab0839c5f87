"""Assertions."""

from paddleops.converter.fluid.spelling import spell

spell("assert", outputs="")
