"""From a saved Paddle program to an ONNX file. Private: the public names are in `paddleops`."""
