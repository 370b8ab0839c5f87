"""`--portable`: one file for TensorRT, OpenVINO and OpenCV, which ONNX Runtime runs too."""

from paddleops.converter import workarounds
from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.target import Target
from paddleops.converter.workarounds import opencv_forms

TARGET = Target(
    "portable",
    workarounds.PORTABLE,
    custom_nodes=False,
    cheap_control_flow=False,
    computed_parameters=False,
    index_checks=False,
    stable_top_k=False,
    uint8=False,
    fused_layers=False,
    fuses_qdq=True,
    largest_fold=1 << 22,
    passes={"opencv_forms": Rules.of(opencv_forms)},
)
