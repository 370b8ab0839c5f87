"""Levenshtein distance."""

from paddleops.converter.fluid.spelling import spell

spell("edit_distance", outputs="SequenceNum Out")
