"""TensorRT's ONNX parser."""

from dataclasses import replace

from paddleops.converter.export.targets import portable

TARGET = replace(portable.TARGET, name="tensorrt", on_gpu=True)
