"""The models that are timed against Paddle, their feeds, and the ratios that they must reach."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from measuring import Array
from peers import Peers

Feeds = dict[str, Array]
Random = np.random.Generator

ROWS = 200_000
WIDTH = 64
CLASSES = 80
OLD, NEW = "1.8.5", "2.6.2"


class Model(NamedTuple):
    name: str  # in `export_ragged.py`, or in the `lac` package
    releases: tuple[str, ...] = (OLD,)  # of Paddle, that can run it

    def folder(self, peers: Peers) -> Path:
        if self.name.endswith("_model"):
            return peers.wheel("lac==2.1.2") / "LAC" / self.name / "model"
        return peers.exported("p18", "export_ragged.py", self.name)

    def operands(self, feeds: Feeds) -> list[Array]:
        """What a sequence op's Python custom op is called with."""
        match self.name:
            case "softmax":
                return [feeds["x"].ravel(), feeds["x.lod0"]]
            case "softmax-grad":
                return [feeds["out"].ravel(), feeds["grad"].ravel(), feeds["x.lod0"]]
            case "pool-average-grad":
                return [feeds["grad"], feeds["x.lod0"]]
        return [feeds["x"], feeds["x.lod0"], np.zeros((), np.float32)]


class Case(NamedTuple):
    title: str
    model: Model
    feeds: Callable[[Random], Feeds]


def ragged(name: str, rows: Array, lengths: Array) -> Feeds:
    return {name: rows, f"{name}.lod0": np.append(0, np.cumsum(lengths))}


def texts(usual: dict[str, int], vocabulary: int, batch: int, random: Random) -> Feeds:
    """One text has the usual length. Those of a batch have from a third to five thirds of it."""
    feeds: Feeds = {}
    for name, length in usual.items():
        spread = 0 if batch == 1 else length * 2 // 3
        lengths = random.integers(length - spread, length + spread + 1, batch)
        feeds |= ragged(name, random.integers(vocabulary, size=(lengths.sum(), 1)), lengths)
    return feeds


def sequences(model: str, is_skewed: bool, random: Random) -> Feeds:
    """Sequences of 10 to 30 rows. Skewed, the last one holds a tenth of all rows."""
    ends = np.cumsum(random.integers(10, 31, ROWS // 10))
    lengths = np.diff([0, *ends[ends < (0.9 if is_skewed else 1) * ROWS], ROWS])

    def rows(count: int) -> Array:
        return random.standard_normal((count, 1 if "softmax" in model else WIDTH), np.float32)

    feeds = ragged("x", rows(ROWS), lengths)
    if model == "softmax-grad":
        feeds |= ragged("out", rows(ROWS), lengths) | ragged("grad", rows(ROWS), lengths)
    elif model.endswith("grad"):
        feeds["grad"] = rows(len(lengths))
    return feeds


def detections(batch: int, random: Random) -> Feeds:
    """YOLOv3's 22,743 boxes, round 20 objects. About 5,000 scores of an image pass 0.01."""
    count, objects = 22_743, 20
    owners = random.integers(objects, size=count)
    centres = random.uniform(50, 550, (batch, objects, 2))[:, owners]
    halves = random.uniform(15, 100, (batch, objects, 2))[:, owners]
    centres += halves * random.normal(0, 0.3, halves.shape)
    halves *= random.lognormal(0, 0.25, halves.shape)
    boxes = np.concatenate([centres - halves, centres + halves], axis=-1)
    logits = random.standard_normal((batch, CLASSES, count), np.float32) * 1.5 - 9
    logits[:, random.integers(CLASSES, size=objects)[owners], np.arange(count)] += 2
    return {"boxes": boxes.astype(np.float32), "scores": 1 / (1 + np.exp(-logits))}


def rotated_boxes(objects: int, classes: int, random: Random) -> Feeds:
    """20,000 rectangles, each of which passes in one class. Those of an object come together."""
    count = 20_000
    owners = np.sort(random.integers(objects, size=count))
    centres = random.uniform(0, 1024, (objects, 2))[owners] + random.normal(0, 3, (count, 2))
    halves = random.uniform(8, 40, (objects, 2))[owners] * random.lognormal(0, 0.1, (count, 2))
    angles = random.uniform(0, np.pi, objects)[owners] + random.normal(0, 0.1, count)
    upright = halves[:, :1] * [-1, 1, 1, -1] + 1j * halves[:, 1:] * [-1, -1, 1, 1]
    turned = upright * np.exp(1j * angles[:, None])
    corners = np.stack([turned.real, turned.imag], axis=-1) + centres[:, None]
    scores = np.zeros((1, classes, count), np.float32)
    scores[0, owners % classes, np.arange(count)] = random.uniform(0.11, 1, count)
    return {"boxes": corners.reshape(1, count, 8).astype(np.float32), "scores": scores}


def feature_maps(batch: int, random: Random) -> Feeds:
    """Those of an image of 800 by 1,344 pixels. No two scores are equal."""
    shape = (batch, 15, 50, 84)
    return {
        "scores": (random.permutation(np.prod(shape)) / np.prod(shape)).reshape(shape).astype("f4"),
        "deltas": random.standard_normal((batch, 60, 50, 84), np.float32) * 0.2,
        "im_info": np.tile(np.float32([800, 1344, 1]), (batch, 1)),
    }


MODELS = [
    Case(f"{title}, batch {batch}", Model(name), partial(texts, usual, vocabulary, batch))
    for title, name, usual, vocabulary in [
        ("LAC tagger", "lac_model", {"words": 24}, 8000),
        ("LAC segmenter", "seg_model", {"words": 24}, 8000),
        ("Sentiment LSTM", "sentiment", {"words": 48}, 100_000),
        ("Pooled ranker", "ranker", {"query": 6, "title": 24}, 100_000),
    ]
    for batch in [1, 64]
]
SLOTS = Case(
    "Ranker of 400 slots",
    Model("slots"),
    partial(texts, {f"slot{i}": 3 for i in range(400)}, 100_000, 64),
)
SEQUENCE_OPS = [
    Case(f"{title}, {shape}", model, partial(sequences, model.name, shape == "skewed"))
    for title, model in [
        ("sequence_pool AVERAGE", Model("pool-average", (OLD, NEW))),
        ("sequence_pool SUM", Model("pool-sum", (OLD, NEW))),
        ("sequence_pool MAX", Model("pool-max", (OLD, NEW))),
        ("sequence_softmax", Model("softmax", (OLD, NEW))),
        ("sequence_pool_grad AVERAGE", Model("pool-average-grad", (OLD,))),
        ("sequence_softmax_grad", Model("softmax-grad", (NEW,))),
    ]
    for shape in ["even", "skewed"]
]
DETECTION = [
    Case(f"{title}, batch {batch}", Model(name, (OLD, NEW)), partial(feeds, batch))
    for title, name, feeds in [
        ("multiclass_nms, 80 classes", "nms", detections),
        ("generate_proposals", "proposals", feature_maps),
    ]
    for batch in [1, 8]
]
POLYGONS = [
    Case(title, model, partial(rotated_boxes, objects, classes))
    for title, model, objects, classes in [
        ("multiclass_nms, 1 object", Model("rotated-nms-1", (OLD, NEW)), 1, 1),
        ("multiclass_nms, 200 objects", Model("rotated-nms-1", (OLD, NEW)), 200, 1),
        ("multiclass_nms, 200 objects of 15 classes", Model("rotated-nms-15", (OLD, NEW)), 200, 15),
        ("locality_aware_nms, 200 objects", Model("locality-aware-nms"), 200, 1),
    ]
]
