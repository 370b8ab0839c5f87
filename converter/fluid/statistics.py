"""Variances, sums that skip NaN, and extremes with their places."""

from paddleops.converter.fluid.spelling import spell

spell("var std nansum", outputs="out")
spell("max_with_index min_with_index", outputs="values indices")
