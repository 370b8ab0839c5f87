"""Sets of ONNX op types that several passes share."""

PRODUCTS = ("Conv", "ConvTranspose", "Gemm", "MatMul")


MOVES = ("Reshape", "Squeeze", "Transpose", "Unsqueeze")
