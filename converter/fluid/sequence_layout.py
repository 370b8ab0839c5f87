"""Ops that repeat, join, cut and reorder sequences."""

from paddleops.converter.fluid.spelling import spell

spell("lod_reset sequence_expand sequence_expand_as")
spell("sequence_concat sequence_reshape sequence_slice")
spell("sequence_reverse", outputs="Y")
