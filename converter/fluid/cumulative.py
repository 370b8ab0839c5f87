"""Running sums, products and extremes along an axis."""

from paddleops.converter.fluid.spelling import spell

spell("cumsum cumprod logcumsumexp")
spell("cummax cummin", outputs="out indices")
