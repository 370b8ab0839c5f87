"""Sets of ONNX op types that several passes share."""

CONV_AND_MATMUL = ("Conv", "ConvTranspose", "Gemm", "MatMul")
RESHAPES = ("Reshape", "Squeeze", "Unsqueeze")
# These keep every element of their first operand, and change none.
LAYOUT_OPS = (*RESHAPES, "Transpose")
