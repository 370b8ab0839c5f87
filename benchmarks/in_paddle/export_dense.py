"""Save a full-size model with random weights: `export_dense.py NAME FOLDER`, in Paddle 2.6."""

import sys
from itertools import pairwise

import paddle
from paddle import nn
from paddle.base.layer_helper import LayerHelper
from paddle.static import InputSpec
from paddle.vision import models, ops

CLASSES = 80
ANCHORS = ([116, 90, 156, 198, 373, 326], [30, 61, 62, 45, 59, 119], [10, 13, 16, 30, 33, 23])


class Encoder(nn.Layer):
    """BERT-base, put together as PaddleNLP does it."""

    def __init__(self, width=768):
        super().__init__()
        self.words = nn.Embedding(30522, width)
        self.positions = nn.Embedding(512, width)
        self.segments = nn.Embedding(2, width)
        self.norm = nn.LayerNorm(width, epsilon=1e-12)
        layer = nn.TransformerEncoderLayer(width, 12, 4 * width, activation="gelu")
        self.layers = nn.TransformerEncoder(layer, 12)
        self.pooler = nn.Linear(width, width)

    def forward(self, words, segments):
        mask = paddle.unsqueeze((words == 0).astype("float32") * -1e4, [1, 2])
        ones = paddle.ones_like(words)
        positions = paddle.cumsum(ones, axis=-1) - ones
        x = self.norm(self.words(words) + self.positions(positions) + self.segments(segments))
        x = self.layers(x, mask)
        return x, paddle.tanh(self.pooler(x[:, 0]))


def unit(inputs, outputs, kernel):
    convolution = nn.Conv2D(inputs, outputs, kernel, padding=kernel // 2, bias_attr=False)
    return nn.Sequential(convolution, nn.BatchNorm2D(outputs), nn.LeakyReLU(0.1))


class Detector(nn.Layer):
    """YOLOv3's neck and heads on ResNet-34, with boxes decoded and suppressed in the model."""

    def __init__(self):
        super().__init__()
        net = models.resnet34()
        stem = nn.Sequential(net.conv1, net.bn1, net.relu, net.maxpool, net.layer1, net.layer2)
        self.stages = nn.LayerList([stem, net.layer3, net.layer4])
        self.necks, self.heads = nn.LayerList(), nn.LayerList()
        for inputs, width in ((512, 256), (256 + 256, 128), (128 + 128, 64)):
            steps = pairwise([inputs, width, 2 * width, width])
            units = [unit(a, b, 3 if b > width else 1) for a, b in steps]
            self.necks.append(nn.Sequential(*units))
            # As after training, few boxes are confident.
            rare = nn.initializer.Constant(-3.0)
            scores = nn.Conv2D(2 * width, 3 * (5 + CLASSES), 1, bias_attr=rare)
            self.heads.append(nn.Sequential(unit(width, 2 * width, 3), scores))

    def maps(self, image):
        features, maps = [image], []
        for stage in self.stages:
            features.append(stage(features[-1]))
        x = features.pop()
        for neck, head in zip(self.necks, self.heads):  # noqa: B905  (to_static has no `strict`)
            if maps:
                x = paddle.concat([nn.functional.upsample(x, scale_factor=2), features.pop()], 1)
            x = neck(x)
            maps.append(head(x))
        return maps

    def forward(self, image, size):
        boxes, scores = [], []
        for level, x in enumerate(self.maps(image)):
            box, score = ops.yolo_box(x, size, ANCHORS[level], CLASSES, 0.005, 32 >> level)
            boxes.append(box)
            scores.append(score.transpose([0, 2, 1]))
        return suppressed(paddle.concat(boxes, 1), paddle.concat(scores, 2))


def suppressed(boxes, scores):
    """Paddle has this op, and leaves its Python wrapper to PaddleDetection."""
    helper = LayerHelper("multiclass_nms3")
    dtypes = {"Out": "float32", "Index": "int32", "NmsRoisNum": "int32"}
    outputs = {slot: helper.create_variable_for_type_inference(t) for slot, t in dtypes.items()}
    limits = {"score_threshold": 0.05, "nms_threshold": 0.45, "nms_top_k": 1000, "keep_top_k": 100}
    helper.append_op(
        type="multiclass_nms3",
        inputs={"BBoxes": boxes, "Scores": scores},
        outputs=outputs,
        attrs={"background_label": -1, "nms_eta": 1.0, "normalized": True, **limits},
    )
    return outputs["Out"], outputs["NmsRoisNum"]


def as_if_trained(net, run):
    """Fresh biases are 0 and scales 1, which a converter could drop. Statistics must fit, too."""
    for layer in net.sublayers():
        if isinstance(layer, nn.BatchNorm2D | nn.LayerNorm):
            layer.weight.set_value(paddle.uniform(layer.weight.shape, min=0.5, max=1.0))
            layer._momentum = 0.0
        if getattr(layer, "bias", None) is not None:
            layer.bias.set_value(layer.bias + paddle.normal(0, 0.05, layer.bias.shape))
    if run:
        with paddle.no_grad():
            run(paddle.uniform([2, 3, 128, 128]))
    net.eval()
    return net


def resnet50():
    net = models.resnet50()
    return as_if_trained(net, net), [InputSpec([None, 3, 224, 224], "float32", "image")]


def bert():
    inputs = [InputSpec([None, None], "int64", name) for name in ("words", "segments")]
    return as_if_trained(Encoder(), None), inputs


def detector():
    net = Detector()
    inputs = [InputSpec([1, 3, 416, 416], "float32", "image"), InputSpec([1, 2], "int32", "size")]
    return as_if_trained(net, net.maps), inputs


if __name__ == "__main__":
    name, folder = sys.argv[1:]
    paddle.seed(0)
    net, inputs = {"resnet50": resnet50, "bert": bert, "detector": detector}[name]()
    paddle.jit.save(net, f"{folder}/inference", inputs)
