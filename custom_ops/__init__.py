"""The nodes of the domain `paddleops`, as onnxruntime-extensions Python custom ops."""
