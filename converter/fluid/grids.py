"""Sampling grids."""

from paddleops.converter.fluid.spelling import spell

spell("grid_sampler", "grid_sample", outputs="Output")
spell("affine_grid", outputs="Output")
