"""Find a saved model's weights: one file per variable, or one combined file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from paddleops.converter.errors import Error, located, require
from paddleops.converter.formats.tensor_file import scan
from paddleops.converter.program import Weight

Found = tuple[dict[str, Weight], list[Path]]


@dataclass(frozen=True)
class Declared:
    """What a program says of a weight. Its dtype is left out: int8 weights are declared float."""

    shape: tuple[int, ...]

    def fits(self, shape: tuple[int, ...]) -> bool:
        if len(shape) != len(self.shape):
            # Tools disagree on axes of size 1, and some leave a shape out.
            return not self.shape or _squeezed(shape) == _squeezed(self.shape)
        return all(want < 0 or want == size for want, size in zip(self.shape, shape, strict=True))


def _squeezed(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size != 1]


def find_weights(
    declared: Mapping[str, Declared],
    read: set[str],
    program: Path,
    params: Path | Mapping[str, Any] | None,
) -> Found:
    """The weights that ops read, and their files. A combined file holds all that are declared."""
    needed = {name: declared[name] for name in sorted(read & declared.keys())}
    if isinstance(params, Mapping):
        raise Error("a saved model's params must be a file or a folder, not a dict")
    if not needed:
        return {}, []
    place = params or _beside(program, needed, declared)
    if place.is_dir():
        return _separate(place, needed)
    weights = _combined(place, declared)
    return {name: weights[name] for name in needed}, [place]


def _beside(
    program: Path, needed: Mapping[str, Declared], declared: Mapping[str, Declared]
) -> Path:
    folder = program.parent
    names = [f"{program.stem}.pdiparams", program.name.replace("model", "params")]
    paired = [folder / name for name in names if name != program.name]
    usual = [folder / name for name in ("__params__", "params", "__params__.pdiparams")]
    present = [name for name in needed if _file_of(name, folder).is_file()]
    candidates = paired if len(present) == len(needed) else paired + usual
    combined = next((path for path in candidates if path.is_file()), None)
    if combined is None:
        expected = paired[0].name if program.suffix else "__params__"
        require(
            present,
            f"{program}: its weights are missing. Beside it there is neither {expected} nor a file "
            f"for each weight, such as {next(iter(needed))!r}. Name them with --params.",
        )
        return folder
    if program.name == "__model__" and len(present) == len(needed):
        _require_same(_separate(folder, needed)[0], _combined(combined, declared), combined)
    return combined


def _require_same(separate: dict[str, Weight], combined: dict[str, Weight], path: Path) -> None:
    for name, weight in separate.items():
        require(
            np.array_equal(weight.read(), combined[name].read()),
            f"{path} and the file {name!r} beside it give that weight different values. "
            "Choose with --params: the combined file, or the folder.",
        )


def _file_of(name: str, folder: Path) -> Path:
    path = PureWindowsPath(name)  # which splits at both kinds of slash
    is_inside = not path.anchor and ".." not in path.parts and "\0" not in name
    require(is_inside, f"{folder}: the weight's name {name!r} leads outside the model's folder")
    return folder / name


def _separate(folder: Path, needed: Mapping[str, Declared]) -> Found:
    files = {name: _file_of(name, folder) for name in needed}
    missing = [repr(name) for name, file in files.items() if not file.is_file()]
    more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
    require(not missing, f"{folder}: weights files are missing: {', '.join(missing[:5])}{more}")
    weights = {name: _combined(files[name], {name: needed[name]})[name] for name in needed}
    return weights, list(files.values())


def _combined(path: Path, declared: Mapping[str, Declared]) -> dict[str, Weight]:
    tensors, names = scan(path), sorted(declared)
    with located(path):
        for name, tensor in zip(names, tensors, strict=False):
            require(
                declared[name].fits(tensor.shape),
                f"it has the shape {list(tensor.shape)} for the weight {name!r}, where the program "
                f"has {list(declared[name].shape)}. Do these weights belong to another model?",
            )
        if len(tensors) < len(names):
            raise Error(
                f"it ends before the weight {names[len(tensors)]!r}, with {len(tensors)} of "
                f"{len(names)}. It is cut short, or belongs to another model."
            )
        require(
            len(tensors) == len(names),
            f"it holds {len(tensors)} weights, and the program has {len(names)}. "
            "Do they belong to another model?",
        )
    return dict(zip(names, tensors, strict=True))
