"""Nodes that have a CUDA kernel, and that the provider turns down for their attributes."""

from typing import Any

import onnx
from onnx import helper

_ACTIVATIONS = {
    "GRU": [b"Sigmoid", b"Tanh"],
    "LSTM": [b"Sigmoid", b"Tanh", b"Tanh"],
    "RNN": [b"Tanh"],
}
_PEEPHOLES = 7


def declined(node: onnx.NodeProto) -> str | None:
    if node.op_type not in ("ConvTranspose", *_ACTIVATIONS):
        return None
    attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
    if node.op_type != "ConvTranspose":
        return _beyond_cudnn(node, attributes)
    pads = attributes.get("pads", [])
    return "its padding is uneven" if pads[: len(pads) // 2] != pads[len(pads) // 2 :] else None


def _beyond_cudnn(node: onnx.NodeProto, attributes: dict[str, Any]) -> str | None:
    usual = _ACTIVATIONS[node.op_type]
    if attributes.get("activations", usual) not in (usual, usual * 2):
        return "its activations are not the usual ones"
    for name in ("activation_alpha", "activation_beta", "clip", "input_forget"):
        if attributes.get(name):
            return f"the kernel lacks {name}"
    if node.op_type == "GRU" and not attributes.get("linear_before_reset"):
        return "cuDNN's GRU applies the reset gate after its weights, and this one before"
    return "cuDNN lacks peepholes" if len(node.input) > _PEEPHOLES else None
