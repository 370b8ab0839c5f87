"""Ops that repeat, join, cut and reorder sequences."""

from paddleops.converter.fluid.spelling import spell

spell("lod_reset sequence_expand sequence_expand_as")
