"""Slices, crops, flips and rolls."""

from paddleops.converter.fluid.reshaping import without_0d_results
from paddleops.converter.fluid.spelling import spell

spell("slice strided_slice", rename={"Input": "x"}, rewrite=without_0d_results)
spell("crop crop_tensor", "crop")
spell("reverse")
spell("flip roll", rename={"dims": "axis"})
