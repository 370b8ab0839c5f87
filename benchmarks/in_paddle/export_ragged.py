"""Save a ragged model or one op, with random weights: `export_ragged.py NAME FOLDER`, in 1.8."""

import sys
from functools import partial

from paddle import fluid
from paddle.fluid import layers

VOCABULARY = 100_000
WIDTH = 64
CLASSES = 80


def embedded(name, width):
    ids = fluid.data(name, [None, 1], "int64", lod_level=1)
    return layers.embedding(ids, [VOCABULARY, width], param_attr="table")


def sentiment():
    """Senta's bidirectional LSTM, at its sizes."""
    words, sides = embedded("words", 128), []
    for is_reverse in (False, True):
        hidden, _ = layers.dynamic_lstm(layers.fc(words, 512), 512, is_reverse=is_reverse)
        sides.append(layers.tanh(layers.sequence_last_step(hidden)))
    features = layers.fc(layers.concat(sides, axis=1), 96, act="tanh")
    return [layers.fc(features, 2, act="softmax")]


def ranker():
    """SimNet's bag of words, at its sizes."""
    towers = [
        layers.fc(layers.softsign(layers.sequence_pool(embedded(name, 128), "sum")), 128)
        for name in ("query", "title")
    ]
    return [layers.cos_sim(*towers)]


def slots():
    """A click model: 400 slots of ids in one table, each summed, and then three fc layers."""
    pooled = [layers.sequence_pool(embedded(f"slot{i}", 8), "sum") for i in range(400)]
    hidden = layers.concat(pooled, axis=1)
    for width in (256, 128):
        hidden = layers.fc(hidden, width, act="relu")
    return [layers.fc(hidden, 1, act="sigmoid")]


def pool(pooltype):
    return [layers.sequence_pool(fluid.data("x", [None, WIDTH], lod_level=1), pooltype, True)]


def softmax():
    return [layers.sequence_softmax(fluid.data("x", [None, 1], lod_level=1))]


def pool_gradient():
    x, grad = fluid.data("x", [None, WIDTH], lod_level=1), fluid.data("grad", [None, WIDTH])
    return gradient("sequence_pool_grad", {"X": x, "Out@GRAD": grad}, pooltype="AVERAGE")


def softmax_gradient():
    x, out, grad = (fluid.data(name, [None, 1], lod_level=1) for name in ("x", "out", "grad"))
    return gradient("sequence_softmax_grad", {"X": x, "Out": out, "Out@GRAD": grad})


def gradient(op_type, inputs, **attrs):
    """Python has no way to ask for a gradient op alone, but the program's description has."""
    block = fluid.default_main_program().global_block()
    result = block.create_var(name="result", dtype="float32", shape=inputs["X"].shape)
    op = block.desc.append_op()
    op.set_type(op_type)
    for slot, variable in inputs.items():
        op.set_input(slot, [variable.name])
    op.set_output("X@GRAD", [result.name])
    for name, value in attrs.items():
        op._set_attr(name, value)
    block._sync_with_cpp()
    return [result]


def nms():
    """As YOLOv3 ends."""
    boxes, scores = (
        fluid.data("boxes", [None, None, 4]),
        fluid.data("scores", [None, CLASSES, None]),
    )
    return [layers.multiclass_nms(boxes, scores, 0.01, 1000, 100, 0.45, False, 1.0, -1)]


def rotated_nms(classes, candidates):
    """As PP-YOLOE-R ends."""
    boxes = fluid.data("boxes", [None, None, 8])
    scores = fluid.data("scores", [None, classes, None])
    return [layers.multiclass_nms(boxes, scores, 0.1, candidates, -1, 0.1, False, 1.0, -1)]


def locality_aware_nms():
    """As EAST ends."""
    boxes, scores = fluid.data("boxes", [None, None, 8]), fluid.data("scores", [None, 1, None])
    return [layers.locality_aware_nms(boxes, scores, 0.1, -1, -1, 0.2, False)]


def proposals():
    """As Faster R-CNN's, on one feature map."""
    scores = fluid.data("scores", [None, 15, None, None])
    deltas, im_info = fluid.data("deltas", [None, 60, None, None]), fluid.data("im_info", [None, 3])
    sizes, ratios = [32.0, 64.0, 128.0, 256.0, 512.0], [0.5, 1.0, 2.0]
    anchors = layers.anchor_generator(scores, sizes, ratios, [1.0] * 4, [16.0] * 2)
    return list(layers.generate_proposals(scores, deltas, im_info, *anchors, 6000, 1000, 0.7, 0.0))


MODELS = {
    "sentiment": sentiment,
    "ranker": ranker,
    "slots": slots,
    "pool-average": partial(pool, "average"),
    "pool-sum": partial(pool, "sum"),
    "pool-max": partial(pool, "max"),
    "softmax": softmax,
    "pool-average-grad": pool_gradient,
    "softmax-grad": softmax_gradient,
    "nms": nms,
    "rotated-nms-1": partial(rotated_nms, 1, -1),
    "rotated-nms-15": partial(rotated_nms, 15, 2000),
    "locality-aware-nms": locality_aware_nms,
    "proposals": proposals,
}

if __name__ == "__main__":
    name, folder = sys.argv[1:]
    fluid.default_startup_program().random_seed = 1
    outputs = MODELS[name]()
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    feeds = [x.name for x in fluid.default_main_program().list_vars() if x.is_data]
    fluid.io.save_inference_model(folder, feeds, outputs, executor)
