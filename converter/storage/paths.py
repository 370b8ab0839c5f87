"""A model's files, on disk or inside an archive. Nothing is ever unpacked under its own name."""

import errno
import io
import os
import re
import weakref
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any, Literal, NamedTuple, TypeAlias

from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import require_at_most

_STRAY = re.compile(r"\._.*|__MACOSX|.*(~|\.bak|\.orig)")


class Span(NamedTuple):
    start: int
    size: int


class Archive:
    """Members' places in one open file, which lasts as long as anything can still read from it."""

    def __init__(self, path: Path, content: IO[bytes], spans: Mapping[PurePosixPath, Span]) -> None:
        weakref.finalize(self, content.close)
        self.path, self.content, self.spans = path, content, spans
        self.folders: dict[PurePosixPath, set[str]] = defaultdict(set, {PurePosixPath(): set()})
        for member in spans:
            for inner in (member, *member.parents)[:-1]:
                self.folders[inner.parent].add(inner.name)


@dataclass(frozen=True)
class Member:
    """A file or a folder in an archive, with as much of Path's interface as the readers use."""

    archive: Archive
    inner: PurePosixPath

    def __str__(self) -> str:
        return str(self.archive.path / self.inner)

    def __truediv__(self, name: str) -> "Member":
        return replace(self, inner=self.inner / name)

    @property
    def name(self) -> str:
        return self.inner.name

    @property
    def stem(self) -> str:
        return self.inner.stem

    @property
    def suffix(self) -> str:
        return self.inner.suffix

    @property
    def parent(self) -> "Member":
        return replace(self, inner=self.inner.parent)

    def is_file(self) -> bool:
        return self.inner in self.archive.spans

    def is_dir(self) -> bool:
        return self.inner in self.archive.folders

    def iterdir(self) -> list["Member"]:
        return [self / name for name in self.archive.folders[self.inner]]

    def open(self, mode: Literal["rb"]) -> io.BufferedReader:
        if not self.is_file():
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT))
        return io.BufferedReader(_Window(self.archive.content, self.archive.spans[self.inner]))


class _Window(io.RawIOBase):
    def __init__(self, content: IO[bytes], span: Span) -> None:
        self._content, self._span, self._position = content, span, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._span.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = max(min(len(buffer), self._span.size - self._position), 0)
        self._content.seek(self._span.start + self._position)
        count = self._content.readinto(memoryview(buffer)[:count])  # type: ignore[attr-defined]
        self._position += count
        return count


File: TypeAlias = Path | Member


def on_disk(file: File) -> Path:
    return file.archive.path if isinstance(file, Member) else file


def size_of(file: File) -> int:
    with file.open("rb") as reader:
        return reader.seek(0, os.SEEK_END)


def read_whole(file: File, most_bytes: int) -> bytes:
    require_at_most(size_of(file), most_bytes, "bytes")
    with file.open("rb") as reader:
        return reader.read()


def entries(folder: File) -> list[File]:
    """What a folder holds, but for macOS's shadows of the files, and editors' backups."""
    found: list[File] = [entry for entry in folder.iterdir() if not _STRAY.fullmatch(entry.name)]
    return sorted(found, key=lambda entry: entry.name)


def relative_path(name: str) -> PurePosixPath:
    """A name that a model or an archive gives to a file of its own."""
    path = PureWindowsPath(name)  # which splits at both kinds of slash
    is_inside = not path.anchor and ".." not in path.parts and "\0" not in name
    require(is_inside, f"the name {name!r} leads outside the model's folder")
    return PurePosixPath(*path.parts)


def stays_in(folder: File, file: File) -> bool:
    """Whether no link leads out. Hugging Face's cache links each snapshot's files to its blobs."""
    if isinstance(folder, Member) or isinstance(file, Member):
        return True
    root, target = Path(os.path.realpath(folder)), Path(os.path.realpath(file))
    blobs = [above.with_name("blobs") for above in root.parents if above.name == "snapshots"]
    return target.is_relative_to(root) or target.parent in blobs


def require_in(folder: File, file: File, advice: str) -> None:
    require(stays_in(folder, file), f"it is a link that leads outside the model's folder. {advice}")
