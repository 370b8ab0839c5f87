"""Small `program.json` documents that several test files share."""

import json
import shutil
from pathlib import Path

from click.testing import CliRunner

import paddleops
from paddleops.cli import main
from support.harness import floats

ROOT = Path(__file__).parents[2]
MODELS = ROOT / "models"
CORPUS = ROOT / "tests" / "corpus"
# A saved model of each kind.
SEPARATE = "core-chain-saved-attention"
COMBINED = "core-conv2d-saved-depthwise"
PDMODEL = "ops-2x-linear-3d"
PIR = "ops-3x-linear-3d"


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def copy_of(name, parent):
    return shutil.copytree(CORPUS / name, parent / "模型 copy")


def recorded_feeds(arrays):
    """The inputs among the arrays of a case's `run*.npz`."""
    return {key.removeprefix("in:"): x for key, x in arrays.items() if key.startswith("in:")}


def as_bytes(source, **options):
    return paddleops.convert(source, **options).SerializeToString()


def var(name, shape, dtype="float32", **more):
    return {"name": name, "dtype": dtype, "shape": shape, **more}


def step(op_type, inputs, outputs, **attrs):
    return {"type": op_type, "inputs": inputs, "outputs": outputs, "attrs": attrs}


def convolution():
    return {
        "vars": [
            var("x", [-1, 2, -1, -1]),
            var("w", [4, 2, 3, 3], persistable=True, value=floats(4, 2, 3, 3).tolist()),
        ],
        "ops": [
            step("conv2d", {"Input": ["x"], "Filter": ["w"]}, {"Output": ["c"]}, paddings=[1, 1]),
            step("maxout", {"X": ["c"]}, {"Out": ["y"]}, groups=2),
        ],
        "feed": ["x"],
        "fetch": ["y"],
    }


def pooling(lod_level=1):
    """`weights` keeps the LoD of `x`, and `total` loses its last level."""
    return {
        "vars": [var("x", [-1, 1], lod_level=lod_level)],
        "ops": [
            step("sequence_softmax", {"X": ["x"]}, {"Out": ["weights"]}),
            step("sequence_pool", {"X": ["x"]}, {"Out": ["total"]}, pooltype="SUM"),
        ],
    }


def saved(program, folder, name="program.json"):
    path = folder / name
    path.write_text(json.dumps(program, indent=1))
    return path
