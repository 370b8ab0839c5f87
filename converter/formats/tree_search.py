"""Find every program under a folder, in its archives too, and a place for each in a new tree."""

import re
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

from paddleops.converter.base.errors import Error, located, note, require
from paddleops.converter.base.unpacked import display_name
from paddleops.converter.formats.discovery import is_lost_program
from paddleops.converter.formats.sniffing import ADVICE, PROGRAMS, Kind, kind_of
from paddleops.converter.storage import archives
from paddleops.converter.storage.paths import entries, require_in, stays_in

# An archive is known by its name here, since an .npz, a wheel and a .docx are zip files too.
_ARCHIVE_NAME = re.compile(r"(?i)(.+?)\.(tar|tar\.(gz|bz2|xz|zst)|tgz|tbz2|txz|zip|rar|7z)")
_DEEPEST_ARCHIVE = 3


@dataclass(frozen=True)
class Finding:
    """A program; or, with a `problem`, a file or a folder that may hold one but cannot be read."""

    path: Path
    place: Path = Path()  # where it belongs in the new tree, with no suffix
    is_alone: bool = True  # no other program is in its folder
    problem: str = ""


def find_all(top: Path) -> Generator[Finding, None, None]:
    """A file of an archive exists only until the next finding is asked for."""
    with archives.unpack(top) as folder:
        with located(top):
            require(folder.exists(), "there is no such folder or archive")
            require(folder.is_dir(), "it is not a folder, nor a tar or zip archive")
        yield from _search(folder, folder, Path(), 0)


def _search(root: Path, folder: Path, place: Path, depth: int) -> Iterator[Finding]:
    """`root` is the folder that no link may lead out of, and `depth` counts the archives."""
    try:
        with located(folder):
            visible = [entry for entry in entries(folder) if not entry.name.startswith(".")]
            subfolders = [entry for entry in visible if entry.is_dir()]
            files = [entry for entry in visible if entry.is_file() or not entry.exists()]
    except Error as error:
        yield Finding(folder, problem=str(error))
        return
    yield from _programs(root, list(filter(_is_program, files)), place)
    taken: set[str] = set()
    for subfolder in subfolders:
        # What a link leads to inside the tree is found under its own name, so no loop is entered.
        if not subfolder.is_symlink():
            for finding in _search(root, subfolder, place / subfolder.name, depth):
                taken.add(subfolder.name.lower())
                yield finding
        elif not stays_in(root, subfolder):
            note(f"{display_name(subfolder)} is passed over: it is a link that leads outside")
    for file in files:
        if match := _ARCHIVE_NAME.fullmatch(file.name):
            # An archive often lies beside the folder that it was unpacked to.
            name = _whole_name(file) if match[1].lower() in taken else match[1]
            taken.add(name.lower())
            yield from _search_archive(root, file, place / name, depth + 1)


def _is_program(file: Path) -> bool:
    """By content; or by name, so that a damaged program is reported and not passed over."""
    is_paired = file.suffix == ".json" and file.with_suffix(".pdiparams").exists()
    if is_paired or file.suffix == ".pdmodel" or file.name == "__model__":
        return True
    try:
        kind = kind_of(file)
    except OSError:
        return is_lost_program(file, Kind.EMPTY)
    return kind in PROGRAMS or is_lost_program(file, kind)


def _programs(root: Path, programs: list[Path], place: Path) -> Iterator[Finding]:
    counts = Counter(_short_name(program).lower() for program in programs)
    for program in programs:
        is_unique = counts[_short_name(program).lower()] == 1
        name = _short_name(program) if is_unique else _whole_name(program)
        try:
            with located(program):
                require_in(root, program, "Convert the file that it leads to.")
        except Error as error:
            yield Finding(program, problem=str(error))
        else:
            yield Finding(program, place / name, len(programs) == 1)


def _search_archive(root: Path, file: Path, place: Path, depth: int) -> Iterator[Finding]:
    try:
        with located(file):
            require_in(root, file, "Convert the file that it leads to.")
            require(depth <= _DEEPEST_ARCHIVE, "archives are nested too deeply. Unpack it first.")
            if (kind := kind_of(file)) is not Kind.ARCHIVE:
                raise Error(ADVICE.get(kind, "it is not a tar or zip archive, or is damaged"))
        with archives.unpack(file) as folder:
            yield from _search(folder, folder, place, depth)
    except Error as error:
        yield Finding(file, problem=str(error))


def _short_name(program: Path) -> str:
    if program.name == "__model__":
        return "model"
    return program.stem if program.suffix in (".pdmodel", ".json") else program.name


def _whole_name(file: Path) -> str:
    return file.name.replace(".", "_")
