"""The files that PaddleX and PaddleOCR 3 keep beside a model."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx

from paddleops.converter.base import limits
from paddleops.converter.base.errors import Error, located, note, refusing, require
from paddleops.converter.base.limits import require_at_most
from paddleops.converter.storage.atomic import replacing
from paddleops.converter.storage.paths import read_whole, require_in, stays_in

MODEL_NAME = "inference.onnx"
_CONFIG = "inference.yml"
_COMPANIONS = (_CONFIG, "scaler.pkl")


def companions_in(folder: Path) -> dict[str, Path]:
    files = {name: folder / name for name in _COMPANIONS}
    return {name: file for name, file in files.items() if file.is_file()}


def companions_to_copy(source: Path | None, target: Path) -> dict[Path, Path]:
    """Each copy that the target folder lacks, and its original.

    A file there that differs from the source's is refused. To replace it could lose a user's
    edits, and to keep it could give the model another's preprocessing.
    """
    originals = _copyable(source) if source else {}
    copies: dict[Path, Path] = {}
    for name in _COMPANIONS:
        copy, original = target / name, originals.get(name)
        with located(copy):
            require(copy.is_file() or not copy.exists(), "it is not a regular file")
            if not copy.exists() or not copy.stat().st_size:
                copies |= {copy: original} if original else {}
            elif not (source and _same_content(copy, source / name)):
                problem = "it differs from the source's" if original else "the source has none"
                raise Error(
                    f"{problem}, so it was edited or belongs to another model. Delete it; or, to "
                    f"keep it and write the model alone, name {target / MODEL_NAME} as the output."
                )
    return copies


def _copyable(source: Path) -> dict[str, Path]:
    originals = {}
    for name, original in companions_in(source).items():
        if stays_in(source, original):
            originals[name] = original
        else:
            note(f"{original} is not copied: it is a link that leads outside the model's folder")
    return originals


def _same_content(copy: Path, original: Path) -> bool:
    if not original.is_file() or original.stat().st_size != copy.stat().st_size:
        return False
    return original.read_bytes() == copy.read_bytes()


def copy_companions(copies: Mapping[Path, Path]) -> None:
    for copy, original in copies.items():
        with located(original), original.open("rb") as reader, replacing(copy) as writer:
            shutil.copyfileobj(reader, writer)


def characters_in(folder: Path) -> str | None:
    """The character dictionary of the folder's `inference.yml`, one character a line."""
    path = folder / _CONFIG
    if not path.is_file():
        return None
    try:
        with located(path), refusing("it is not YAML"):
            require_in(folder, path, "Copy the file that it leads to.")
            return _characters(_parse_yaml(read_whole(path, limits.CONFIG_BYTES)))
    except Error as error:
        note(f"no characters are taken from {error}")
        return None


def _parse_yaml(content: bytes) -> Any:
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
