"""Read a saved model's weights: one file per variable, or one combined file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, NoReturn

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.base.errors import Error, listed, located, require
from paddleops.converter.formats.tensor_file import scan, scan_selected_rows
from paddleops.converter.program.ir import Weight
from paddleops.converter.storage.paths import relative_path, require_in

# As `params`, this reads the program alone. Its weights then have shapes, but no values.
WITHOUT_WEIGHTS: Mapping[str, Any] = MappingProxyType({})


def absent_weight(shape: Sequence[int | str]) -> Weight:
    def read() -> NoReturn:
        raise Error("its weights are missing")

    return Weight(FLOAT32, tuple(max(n, 0) if isinstance(n, int) else 0 for n in shape), read)


@dataclass(frozen=True)
class Declared:
    """What a program says of a weight. Its dtype is left out: int8 weights are declared float."""

    shape: tuple[int, ...]
    is_selected_rows: bool = False

    def fits(self, shape: tuple[int, ...]) -> bool:
        if len(shape) != len(self.shape):
            # Tools disagree on axes of size 1, and some leave a shape out.
            return not self.shape or _squeeze(shape) == _squeeze(self.shape)
        return all(want < 0 or want == size for want, size in zip(self.shape, shape, strict=True))


def rows_name(name: str) -> str:
    """The weight that holds the ids of the rows of a table that is saved as SelectedRows."""
    return f"{name}#rows"


def _squeeze(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size != 1]


class Found(NamedTuple):
    weights: dict[str, Weight]
    files: list[Path]


class Misfit(Error):
    """An intact weights file that does not fit this program."""


@dataclass(frozen=True)
class Wanted:
    declared: Mapping[str, Declared]  # a combined file holds all of these
    needed: list[str]  # those that ops read

    def read(self, place: Path) -> Found:
        return self._read_separate(place) if place.is_dir() else self._read_combined(place)

    def absent(self) -> Found:
        weights = {name: absent_weight(self.declared[name].shape) for name in self.needed}
        sparse = (name for name in self.needed if self.declared[name].is_selected_rows)
        return Found(weights | {rows_name(name): absent_weight([0]) for name in sparse}, [])

    def files_in(self, folder: Path) -> dict[str, Path]:
        """The needed weights that have a file of their own."""
        files = {}
        for name in self.needed:
            with suppress(Error, OSError):  # a name that suits no file may be in a combined one
                if (file := folder / str(relative_path(name))).is_file():
                    files[name] = file
        return files

    def _read_separate(self, folder: Path) -> Found:
        with located(folder):
            for name in self.needed:
                relative_path(name)
            files = self.files_in(folder)
            missing = [repr(name) for name in self.needed if name not in files]
            require(not missing, f"weights files are missing: {listed(missing)}")
        weights: dict[str, Weight] = {}
        for name, file in files.items():
            with located(file):
                require_in(folder, file, "Copy the file that it leads to.")
                if self.declared[name].is_selected_rows:
                    weights[rows_name(name)], weights[name] = scan_selected_rows(file)
                else:
                    weights |= _name_tensors(scan(file, 1), {name: self.declared[name]})
        return Found(weights, list(files.values()))

    def _read_combined(self, file: Path) -> Found:
        with located(file):
            for name in self.needed:
                require(
                    not self.declared[name].is_selected_rows,
                    f"{name!r} is SelectedRows, which Paddle cannot put in a combined file. "
                    "Save the model with a file for each weight.",
                )
            weights = _name_tensors(scan(file, len(self.declared)), self.declared)
        return Found({name: weights[name] for name in self.needed}, [file])


def _name_tensors(tensors: list[Weight], declared: Mapping[str, Declared]) -> dict[str, Weight]:
    names = sorted(declared)
    for name, tensor in zip(names, tensors, strict=False):
        if not declared[name].fits(tensor.shape):
            raise Misfit(
                f"it has the shape {list(tensor.shape)} for the weight {name!r}, where the program "
                f"has {list(declared[name].shape)}. Do these weights belong to another model?"
            )
    if len(tensors) < len(names):
        raise Error(
            f"it ends before the weight {names[len(tensors)]!r}, with {len(tensors)} of "
            f"{len(names)}. It is cut short, or belongs to another model."
        )
    if len(tensors) > len(names):
        raise Misfit(
            f"it holds more weights than the program's {len(names)}. "
            "Do they belong to another model?"
        )
    return dict(zip(names, tensors, strict=True))
