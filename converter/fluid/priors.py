"""SSD's default boxes."""

from paddleops.converter.fluid.spelling import spell

spell("prior_box density_prior_box", outputs="Boxes Variances")
