"""For each command's `--help`: its flags by purpose, and the examples that end it."""

from typing import Any

MAIN: dict[str, Any] = {
    "epilog": """
paddleops inspect inference/
paddleops convert inference/ model.onnx --validate
paddleops bench inference/ model.onnx
"""
}

CONVERT: dict[str, Any] = {
    "sections": {
        "What to convert": "--all --params",
        "Where it will run": "--target --portable --opset",
        "Speed and size": "--fp16 --int8 --calibrate",
        "Inputs and outputs": "--input-shape --inputs --outputs --drop-nms --rename",
        "Ops of your own": "--plugin --keep-op",
        "What is written": "--validate --external-data --metadata",
    },
    "epilog": """
paddleops-convert inference/ model.onnx --validate
paddleops-convert det_infer.tar det.onnx --input-shape x=1,3,640,640
paddleops-convert yolo/ yolo.onnx --target openvino --drop-nms
paddleops-convert zoo/ onnx/ --all --validate
""",
}

VALIDATE: dict[str, Any] = {
    "sections": {
        "The source": "--params --plugin",
        "Inputs": "--feed --input-shape",
        "What to compare with": "--paddle --expect",
        "Running and reporting": "--provider --save-culprit --json",
    },
    "epilog": """
paddleops validate inference/ model.onnx
paddleops validate inference/ model.onnx --feed inputs.npz
paddleops validate inference/ model.onnx --paddle venv/bin/python
""",
}

BENCH: dict[str, Any] = {
    "sections": {
        "The source": "--params --plugin",
        "Inputs": "--feed --input-shape",
        "Running and reporting": "--paddle --provider --threads --rounds --json",
    },
    "epilog": """
paddleops bench inference/ float.onnx int8.onnx --input-shape x=1,3,224,224
paddleops bench inference/ model.onnx --paddle venv/bin/python --threads 4
""",
}

INSPECT: dict[str, Any] = {
    "epilog": """
paddleops inspect inference/ --vars
paddleops inspect model.onnx --json
paddleops inspect model.onnx --provider cuda
"""
}

RUN: dict[str, Any] = {"epilog": "paddleops run model.onnx inputs.npz outputs.npz"}

OPS: dict[str, Any] = {"epilog": "paddleops ops --json"}
