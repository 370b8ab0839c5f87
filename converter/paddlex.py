"""The files that PaddleX and PaddleOCR 3 keep beside a model."""

import shutil
from pathlib import Path
from typing import Any

import onnx

from paddleops.converter.atomic import replacing
from paddleops.converter.errors import located, note

MODEL_NAME = "inference.onnx"
_CONFIG = "inference.yml"
_COMPANIONS = (_CONFIG, "scaler.pkl")


def copy_companions(source: Path, target: Path) -> None:
    for name in _COMPANIONS:
        original, copy = source / name, target / name
        if original.is_file() and not (copy.exists() and copy.samefile(original)):
            with located(original), original.open("rb") as reader, replacing(copy) as writer:
                shutil.copyfileobj(reader, writer)


def characters_in(folder: Path) -> str | None:
    """The character dictionary of the folder's `inference.yml`, one character a line."""
    path = folder / _CONFIG
    if not path.is_file():
        return None
    import yaml

    try:
        # The base loader makes nothing but text: "0", "y" and "~" are characters here.
        config: Any = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (OSError, RecursionError, yaml.YAMLError) as error:
        note(f"{path} cannot be read, so no characters are taken from it: {error}")
        return None
    for key in ("PostProcess", "character_dict"):
        config = config.get(key) if isinstance(config, dict) else None
    is_dictionary = isinstance(config, list) and all(isinstance(item, str) for item in config)
    return "\n".join(config) if is_dictionary and config else None


def check_characters(characters: str, graph: onnx.GraphProto) -> None:
    """A decoder adds a blank, and usually a space, to the dictionary."""
    count = len(characters.splitlines())
    shapes = [output.type.tensor_type.shape.dim for output in graph.output]
    widths = [dims[-1].dim_value for dims in shapes if len(dims) > 1 and dims[-1].dim_value]
    if widths and {count + 1, count + 2}.isdisjoint(widths):
        note(
            f"the dictionary has {count} characters, which suits an output {count + 1} or "
            f"{count + 2} wide, but the model's is {' or '.join(map(str, widths))} wide"
        )
