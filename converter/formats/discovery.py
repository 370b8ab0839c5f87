"""Find the program that a path means, by content."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from paddleops.converter.base.errors import Error, listed, located, printable, require
from paddleops.converter.base.unpacked import display_name
from paddleops.converter.formats.sniffing import ADVICE, EXPORT_ADVICE, PROGRAMS, Kind, kind_of
from paddleops.converter.storage.paths import entries, require_in, stays_in

Kinds = dict[Path, Kind]

_WHAT_A_MODEL_HAS = "A model has a __model__, a .pdmodel, Paddle 3's .json, or a program.json."
_PROGRAM_NAME = re.compile(r"(.*[._])?(pd)?model_*|(inference|model|program)\.json")
_DEEPEST_FOLDER = 4
_MOST_FOLDERS = 1000


def find_program(path: Path) -> Path:
    """The program of a folder, of a weights file or of a common prefix; else the file itself."""
    with located(path):
        if path.is_dir():
            return _program_under(path)
        kind = kind_of(path) if path.is_file() else None
        if kind in (*PROGRAMS, Kind.JSON):
            return path
        if programs := _programs_named_by(path):
            return _only(programs, path.parent)
        if kind is None:
            raise Error("there is no such file or folder")
        raise Error(ADVICE.get(kind, f"it is not a Paddle program. {_WHAT_A_MODEL_HAS}"))


def is_lost_program(file: Path, kind: Kind) -> bool:
    """Whether it has a program's name, and holds what a failed download leaves."""
    is_lost = kind in (Kind.LFS_POINTER, Kind.WEB_PAGE, Kind.EMPTY)
    return is_lost and _PROGRAM_NAME.fullmatch(file.name) is not None


def explain_no_program(top: Path) -> str:
    seen = {}
    if top.is_dir():
        seen = {file: kind for kinds in _levels(top) for file, kind in kinds.items()}
    return f"there is no Paddle program in it. {_explanation(seen, top)}"


def kinds_in(folder: Path) -> Kinds:
    return _kinds_of(entries(folder))


def subfolders(folder: Path) -> list[Path]:
    visible = [entry for entry in entries(folder) if not entry.name.startswith(".")]
    return [entry for entry in visible if entry.is_dir() and stays_in(folder, entry)]


def paired_names(program: Path) -> list[str]:
    """What Paddle's own tools call a program's combined weights."""
    names = [f"{program.stem}.pdiparams", "params".join(program.name.rsplit("model", 1))]
    return [name for name in names if name != program.name and not name.endswith(".pdparams")]


def _kinds_of(paths: Iterable[Path]) -> Kinds:
    kinds = {}
    for path in paths:
        with suppress(OSError):  # an unrelated file may be unreadable
            if path.is_file():
                kinds[path] = kind_of(path)
    return kinds


def _programs_named_by(path: Path) -> list[Path]:
    if not path.parent.is_dir():
        return []
    return [
        file
        for file, kind in kinds_in(path.parent).items()
        if kind in PROGRAMS
        and (path.name == file.stem or (path.is_file() and path.name in paired_names(file)))
    ]


def _program_under(folder: Path) -> Path:
    """The program nearest to the top."""
    for kinds in _levels(folder):
        if programs := [file for file, kind in kinds.items() if kind in PROGRAMS]:
            return _only(programs, folder)
        # A program that failed to download is not replaced by one from a subfolder.
        for file, kind in kinds.items():
            if is_lost_program(file, kind):
                raise Error(f"{_name_in(folder, file)}: {ADVICE[kind]}")
    raise Error(explain_no_program(folder))


def _levels(top: Path) -> Iterator[Kinds]:
    yield kinds_in(top)
    folders = subfolders(top)
    for _ in range(_DEEPEST_FOLDER):
        kinds: Kinds = {}
        deeper = []
        require(len(folders) <= _MOST_FOLDERS, "it has too many folders to search. Name one.")
        for folder in folders:
            with suppress(OSError):
                kinds |= kinds_in(folder)
                deeper += subfolders(folder)
        yield kinds
        folders = deeper


def _explanation(seen: Kinds, folder: Path) -> str:
    if Kind.TENSORS in seen.values():
        return f"It has weights alone, as a training checkpoint does. {EXPORT_ADVICE}"
    advised = [file for file, kind in seen.items() if kind in ADVICE and kind is not Kind.EMPTY]
    if not advised:
        return _WHAT_A_MODEL_HAS
    file = min(advised, key=lambda file: seen[file].value)
    return f"{_WHAT_A_MODEL_HAS}\n{_name_in(folder, file)}: {ADVICE[seen[file]]}"


def _only(programs: Sequence[Path], folder: Path) -> Path:
    names = listed([_name_in(folder, program) for program in programs])
    require(
        len(programs) == 1,
        f"it could mean several programs: {names}. "
        f"Name one of them, such as {printable(display_name(programs[0]))}",
    )
    with located(names):
        require_in(folder, programs[0], "Name the file that it leads to.")
    return programs[0]


def _name_in(folder: Path, file: Path) -> str:
    return printable(os.path.relpath(file, folder))
