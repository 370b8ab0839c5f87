"""The ONNX graph: values, emitting, patterns and serialization."""
