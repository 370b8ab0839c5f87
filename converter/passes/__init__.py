"""From one ONNX graph to another."""
