"""Write a file so that nothing is lost: not the old one on a failure, nor any other by mistake."""

import os
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from paddleops.converter.base.errors import located, require
from paddleops.converter.base.unpacked import original_file


class FileKind(NamedTuple):
    """What a command writes. An existing file is of this kind by its suffix or by its content."""

    description: str
    suffix: str
    matches_content: Callable[[Path], bool] = lambda path: False


def output_path(output: str | os.PathLike[str]) -> Path:
    """The output as it was typed. `Path` alone cannot tell `-` from `./-`."""
    require(
        os.fspath(output) != "-",
        "the output cannot be '-': nothing is written to standard output. Name a file.",
    )
    return Path(output)


def require_replaceable(output: Path, kind: FileKind, inputs: Iterable[Path]) -> None:
    """Refuse to replace an input, or a file that has content of another kind."""
    require_not_an_input(output, inputs)
    with located(f"cannot write {output}"):
        target = _regular_target(output)
        if target.exists() and target.stat().st_size:
            require(
                target.name.lower().endswith(kind.suffix) or kind.matches_content(target),
                f"it exists, and is not {kind.description}. Name another output, or delete it.",
            )


def require_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    with located(f"cannot write {output}"):
        if output.exists():
            existing = (path for path in map(original_file, inputs) if path.exists())
            is_input = any(map(output.samefile, existing))
            require(not is_input, "it is one of the input files. Name another output.")


@contextmanager
def replacing(
    path: Path,
    *,
    shown_as: Path | None = None,
    permissions_of: Path | None = None,
    check: Callable[[Path], None] | None = None,
) -> Iterator[BinaryIO]:
    """A file that takes the place and the permissions of `path` once the block has succeeded.

    `check` gets the finished file under its temporary name, and raises to keep the old one.
    """
    place = f"cannot write {shown_as or path}"
    with located(place):
        target = _regular_target(path)
        target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with located(place), _create_like(permissions_of or target, partial) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if check:
            check(partial)
        with located(place):
            partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def _regular_target(path: Path) -> Path:
    target = Path(os.path.realpath(path))
    require(path.is_file() or not path.exists(), "it is not a regular file")
    return target


@contextmanager
def _create_like(old: Path, new: Path) -> Iterator[BinaryIO]:
    """A new file that nobody can open, even for a moment, who cannot open the old one."""
    status = old.stat() if old.exists() else None
    mode = 0o600 if status else 0o666
    with open(new, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        if status:
            # Only root can give a file away, and Windows has no owners of this kind.
            for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
                with suppress(OSError, AttributeError):
                    os.chown(new, owner, group)
            with suppress(OSError):  # not every file system has modes
                new.chmod(stat.S_IMODE(status.st_mode) & 0o777)
        yield file
