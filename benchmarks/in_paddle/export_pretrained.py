"""Save a net with published weights: `export_pretrained.py NAME WEIGHTS FOLDER`, in Paddle 2.6."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import paddle
from export_dense import Encoder
from paddle import nn
from paddle.static import InputSpec
from paddle.vision import models

IMAGE = [InputSpec([None, 3, 224, 224], "float32", "image")]
BATCH_NORM = {"weight": "weight", "bias": "bias", "_mean": "running_mean"}
BATCH_NORM |= {"_variance": "running_var"}
BERT_LAYER = {
    "self_attn.q_proj": "attention.self.query",
    "self_attn.k_proj": "attention.self.key",
    "self_attn.v_proj": "attention.self.value",
    "self_attn.out_proj": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "linear1": "intermediate.dense",
    "linear2": "output.dense",
    "norm2": "output.LayerNorm",
}


def read_safetensors(path):
    content = Path(path).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    tensors = {}
    for name, entry in json.loads(content[8:start]).items():
        if entry.get("dtype") == "F32":
            first, last = (start + offset for offset in entry["data_offsets"])
            tensors[name] = np.frombuffer(content[first:last], np.float32).reshape(entry["shape"])
    return tensors


def fill(layer, tensors, prefix):
    for name, parameter in layer.named_parameters():
        array = tensors[f"{prefix}.{BATCH_NORM[name]}"]
        parameter.set_value((array.T if isinstance(layer, nn.Linear) else array).copy())


def layers_of(net):
    kinds = nn.Conv2D | nn.BatchNorm2D | nn.Linear
    return {name: layer for name, layer in net.named_sublayers() if isinstance(layer, kinds)}


def resnet50(tensors):
    net = models.resnet50()
    for name, layer in layers_of(net).items():
        fill(layer, tensors, name)
    return net, IMAGE


def mobilenet_v2(tensors):
    blocks = sorted({found[0] for name in tensors if (found := re.match(r"blocks\.\d\.\d", name))})
    names = ["conv_stem", "bn1"]
    names += [f"{blocks[0]}.{part}" for part in ("conv_dw", "bn1", "conv_pw", "bn2")]
    parts = ("conv_pw", "bn1", "conv_dw", "bn2", "conv_pwl", "bn3")
    names += [f"{block}.{part}" for block in blocks[1:] for part in parts]
    names += ["conv_head", "bn2", "classifier"]
    net = models.mobilenet_v2()
    for layer, name in zip(layers_of(net).values(), names, strict=True):
        fill(layer, tensors, name)
    return net, IMAGE


class Tagger(nn.Layer):
    def __init__(self):
        super().__init__()
        self.bert = Encoder()
        self.bert.words = nn.Embedding(28996, 768)
        self.tags = nn.Linear(768, 9)

    def forward(self, words, segments):
        return self.tags(self.bert(words, segments)[0])


def bert_ner(tensors):
    net = Tagger()
    fill(net.tags, tensors, "classifier")
    fill(net.bert.words, tensors, "bert.embeddings.word_embeddings")
    fill(net.bert.positions, tensors, "bert.embeddings.position_embeddings")
    fill(net.bert.segments, tensors, "bert.embeddings.token_type_embeddings")
    fill(net.bert.norm, tensors, "bert.embeddings.LayerNorm")
    for number, layer in enumerate(net.bert.layers.layers):
        parts = dict(layer.named_sublayers())
        for ours, theirs in BERT_LAYER.items():
            fill(parts[ours], tensors, f"bert.encoder.layer.{number}.{theirs}")
    return net, [InputSpec([None, None], "int64", name) for name in ("words", "segments")]


if __name__ == "__main__":
    name, weights, folder = sys.argv[1:]
    make = {"resnet50": resnet50, "mobilenet_v2": mobilenet_v2, "bert_ner": bert_ner}[name]
    net, inputs = make(read_safetensors(weights))
    net.eval()
    paddle.jit.save(net, f"{folder}/inference", inputs)
