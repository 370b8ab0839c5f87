"""Running an ONNX model."""
