"""Unpack a tar or zip archive into a temporary folder, within limits.

Only regular files are made, with no links, devices or permissions. So this does not depend on
tarfile's extraction filters, which Python has only from 3.10.12 and 3.11.4.
"""

import bz2
import gzip
import io
import lzma
import os
import shutil
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from paddleops.converter.base import limits
from paddleops.converter.base.errors import Error, located, refusing, require
from paddleops.converter.base.limits import MB, require_at_most
from paddleops.converter.base.unpacked import ARCHIVES, original_file
from paddleops.converter.storage.paths import relative_path

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_LONGEST_NAME = 1024


def is_archive(head: bytes) -> bool:
    return head.startswith((*_ZIP, *_COMPRESSIONS)) or _is_tar(head)


def _is_tar(head: bytes) -> bool:
    return head.startswith((b"ustar\0", b"ustar  \0"), 257)


@contextmanager
def unpack(path: Path) -> Iterator[Path]:
    """The path; or, if it names an archive or goes on into one, that place once unpacked."""
    head = b""
    with located(path):
        archive = next((part for part in (path, *path.parents) if part.is_file()), path)
        if archive.is_file():
            with archive.open("rb") as reader:
                head = reader.read(tarfile.BLOCKSIZE)
    if not is_archive(head):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="paddleops-") as name:
        folder = Path(name)
        with located(archive), refusing("the archive is damaged or cut short"):
            inner = relative_path(str(path.relative_to(archive)))
            if head.startswith(_ZIP):
                _extract_zip(archive, _Destination(folder))
            else:
                _extract_tar(archive, head, _Destination(folder))
        ARCHIVES[folder] = archive
        try:
            yield folder / str(inner)
        finally:
            del ARCHIVES[folder]


def require_within_limits(archive: ZipFile, packed_bytes: int) -> None:
    members = archive.infolist()
    require_at_most(len(members), limits.ARCHIVE_MEMBERS, "members")
    _require_unpackable(sum(member.file_size for member in members), packed_bytes)
    # Python holds only these two methods to the size that a member declares.
    is_plain = all(member.compress_type in (ZIP_STORED, ZIP_DEFLATED) for member in members)
    require(is_plain, "its compression is not zip's usual deflate. Unpack it first.")
    is_encrypted = any(member.flag_bits & 1 for member in members)
    require(not is_encrypted, "it has a password. Unpack it first.")


def _require_unpackable(count: int, packed_bytes: int) -> None:
    require_at_most(count, limits.unpacked_bytes(packed_bytes), "bytes when unpacked")


class _Destination:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._subfolders: set[Path] = set()
        self.files: set[str] = set()  # as text, since Windows' paths ignore case

    def path_of(self, name: str) -> Path:
        require_at_most(len(name), _LONGEST_NAME, "characters in a member's name")
        inner = relative_path(name.lstrip("/"))
        require_at_most(len(inner.parts), limits.NESTING, "levels of folders")
        return self.folder / str(inner)

    def write(self, name: str, content: Any) -> None:
        path = self.path_of(name)
        self._subfolders.update(path.relative_to(self.folder).parents)
        require_at_most(len(self._subfolders), limits.ARCHIVE_MEMBERS, "folders")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Where the file system ignores case, `W` must not replace `w`.
            with content, path.open("wb" if str(path) in self.files else "xb") as writer:
                shutil.copyfileobj(content, writer)
        except OSError as error:
            if not error.errno:  # gzip and bz2 report damage as OSError
                raise
            place = f"{name!r} in {self.folder.parent}"
            raise Error(f"cannot unpack {place}: {error.strerror}") from error
        self.files.add(str(path))


def _packed_bytes(path: Path) -> int:
    """An archive inside another may grow no larger than the outer one may."""
    return min(path.stat().st_size, original_file(path).stat().st_size)


def _extract_zip(path: Path, destination: _Destination) -> None:
    with ZipFile(path) as archive:
        require_within_limits(archive, _packed_bytes(path))
        for member in archive.infolist():
            if not member.is_dir():
                destination.write(member.filename, archive.open(member))


def _extract_tar(path: Path, head: bytes, destination: _Destination) -> None:
    openers = (opener for magic, opener in _COMPRESSIONS.items() if head.startswith(magic))
    opener = open if _is_tar(head) else next(openers)
    packed_bytes, links = _packed_bytes(path), {}
    with opener(path, "rb") as file:
        is_tar = _is_tar(file.read(tarfile.BLOCKSIZE))
        require(is_tar, "it is compressed, but is not a tar archive. Unpack it first.")
        stream = _LimitedStream(file, packed_bytes)
        archive = tarfile.TarFile(fileobj=stream)
        for count, member in enumerate(archive, 1):
            require_at_most(count, limits.ARCHIVE_MEMBERS, "members")
            if member.isfile() and not member.issparse():
                destination.write(member.name, archive.extractfile(member))
            elif member.issym() or member.islnk():
                place = destination.path_of(member.name)
                start = place.parent if member.issym() else destination.folder
                links[member.name] = os.path.normpath(start / member.linkname)
        while stream.read(MB):  # the compression's checksum is at the very end
            pass
        unpacked_bytes = file.tell()
    # A link to another member becomes a copy of it. Any other link is left out.
    copies = {name: Path(target) for name, target in links.items() if target in destination.files}
    unpacked_bytes += sum(target.stat().st_size for target in copies.values())
    _require_unpackable(unpacked_bytes, packed_bytes)
    for name, target in copies.items():
        destination.write(name, target.open("rb"))


class _LimitedStream(io.RawIOBase):
    """A tar file's bytes. `tarfile` itself would read a header of any declared length."""

    def __init__(self, file: IO[bytes], packed_bytes: int) -> None:
        self._file, self._packed_bytes = file, packed_bytes
        file.seek(0)

    def seek(self, offset: int, whence: int = 0) -> int:
        _require_unpackable(offset, self._packed_bytes)
        return self._file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        require(0 <= size <= MB, "the archive is damaged: a member's header is too long")
        content = self._file.read(size)
        _require_unpackable(self._file.tell(), self._packed_bytes)
        return content
