"""ONNX Runtime's CUDA provider."""

from paddleops.converter import workarounds
from paddleops.converter.graph.target import Target

TARGET = Target("cuda", workarounds.ONNX_RUNTIME, on_gpu=True, all_rnn_variants=False)
