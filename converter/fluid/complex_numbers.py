"""Making complex numbers, and taking them apart."""

from paddleops.converter.fluid.spelling import spell

spell("complex", rename={"X": "real", "Y": "imag"})
spell("angle as_complex as_real conj imag real")
