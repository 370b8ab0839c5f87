"""Padding."""

from paddleops.converter.fluid.spelling import spell

spell("pad pad2d")
spell("pad3d", rename={"value": "pad_value"})
