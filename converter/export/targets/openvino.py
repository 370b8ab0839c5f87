"""OpenVINO."""

from dataclasses import replace

from paddleops.converter.export.targets import portable

TARGET = replace(portable.TARGET, name="openvino")
