"""The files that PaddleX and PaddleOCR 3 keep beside a model."""

import shutil
from pathlib import Path
from typing import Any

import onnx

from paddleops.converter import limits
from paddleops.converter.atomic import replacing
from paddleops.converter.errors import Error, located, note, refusing
from paddleops.converter.files import File, on_disk, read_whole, require_in, stays_in
from paddleops.converter.limits import require_at_most

MODEL_NAME = "inference.onnx"
_CONFIG = "inference.yml"
_COMPANIONS = (_CONFIG, "scaler.pkl")


def companions_in(folder: File) -> dict[str, File]:
    files: dict[str, File] = {name: folder / name for name in _COMPANIONS}
    return {name: file for name, file in files.items() if file.is_file()}


def copy_companions(source: File, target: Path) -> None:
    for name, original in companions_in(source).items():
        copy = target / name
        if not stays_in(source, original):
            note(f"{original} is not copied: it is a link that leads outside the model's folder")
        elif not (copy.exists() and copy.samefile(on_disk(original))):
            with located(original), original.open("rb") as reader, replacing(copy) as writer:
                shutil.copyfileobj(reader, writer)


def characters_in(folder: File) -> str | None:
    """The character dictionary of the folder's `inference.yml`, one character a line."""
    path = folder / _CONFIG
    if not path.is_file():
        return None
    try:
        with located(path), refusing("it is not YAML"):
            require_in(folder, path, "Copy the file that it leads to.")
            return _characters(_parsed(read_whole(path, limits.CONFIG_BYTES)))
    except Error as error:
        note(f"no characters are taken from {error}")
        return None


def _parsed(content: bytes) -> Any:
    import yaml

    # The base loader makes nothing but text: "0", "y" and "~" are characters here.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    depth = 0
    for event in yaml.parse(content, loader):  # deep nesting would overflow the C loader's stack
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        require_at_most(depth, limits.NESTING, "levels of nesting")
    return yaml.load(content, loader)


def _characters(config: Any) -> str | None:
    for key in ("PostProcess", "character_dict"):
        config = config.get(key) if isinstance(config, dict) else None
    if not isinstance(config, list) or not all(isinstance(item, str) for item in config):
        return None
    # An alias repeats a text without making the file longer.
    require_at_most(sum(map(len, config)), limits.CONFIG_BYTES, "characters")
    return "\n".join(config) or None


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
