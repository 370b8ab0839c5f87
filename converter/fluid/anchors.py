"""Boxes laid over a feature map."""

from paddleops.converter.fluid.spelling import spell

spell("anchor_generator", outputs="Anchors Variances", rename={"Input": "x"})
