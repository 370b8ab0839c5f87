"""From a Program to an ONNX file."""
