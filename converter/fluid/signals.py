"""Fourier transforms, and signals cut into frames."""

from paddleops.converter.fluid.spelling import spell

spell("fft_c2c fft_c2r fft_r2c frame overlap_add")
