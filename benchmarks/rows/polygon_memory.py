"""How the memory of an NMS of rotated boxes grows with their number."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import paddleops
from measuring import process_cost
from peers import Peers
from ragged_cases import POLYGONS
from rows import Ratio, row

_RUN = """
import sys, numpy, onnxruntime
onnxruntime.InferenceSession(sys.argv[1]).run(None, dict(numpy.load(sys.argv[2])))
"""


@row(
    "polygon-memory",
    "Peak memory of a process that runs an NMS of 20,000 rotated boxes",
    against="one with 2,000",
    place=56,
    is_published=False,
)
def polygon_memory(peers: Peers) -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        model, inputs = Path(folder, "model.onnx"), Path(folder, "inputs.npz")
        for case in POLYGONS:
            model.write_bytes(paddleops.convert(case.model.folder(peers)).SerializeToString())
            feeds, peaks = case.feeds(np.random.default_rng(0)), []
            for step in (1, 10):
                np.savez(
                    inputs, boxes=feeds["boxes"][:, ::step], scores=feeds["scores"][..., ::step]
                )
                peaks.append(process_cost(sys.executable, "-c", _RUN, model, inputs).memory)
            yield Ratio(case.title, peaks[0], peaks[1], "bytes")
