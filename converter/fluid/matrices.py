"""Functions of whole matrices: trace, determinant, inverse and powers."""

from paddleops.converter.fluid.spelling import spell

spell("trace", rename={"Input": "x", "dim1": "axis1", "dim2": "axis2"})
spell("determinant", "det", rename={"Input": "x"})
spell("inverse", outputs="Output", rename={"Input": "x"})
spell("matrix_power")
