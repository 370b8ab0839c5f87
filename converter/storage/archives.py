"""Open a tar or zip archive as a folder.

A plain tar is read in place. Any other is unpacked into one temporary file that has no name, so
not even a kill leaves anything behind.
"""

import bz2
import gzip
import io
import lzma
import posixpath
import shutil
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from paddleops.converter.base import limits
from paddleops.converter.base.errors import located, refusing, require
from paddleops.converter.base.limits import MB, require_at_most
from paddleops.converter.storage.paths import Archive, File, Member, Span, relative_path

Spans = dict[PurePosixPath, Span]

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_LONGEST_NAME = 1024


def is_archive(head: bytes) -> bool:
    return head.startswith((*_ZIP, *_COMPRESSIONS)) or _is_tar(head)


def _is_tar(head: bytes) -> bool:
    return head.startswith((b"ustar\0", b"ustar  \0"), 257)


def reached(path: Path) -> File:
    """The path; or, if it names an archive or goes on into one, that place in the archive."""
    with located(path):
        file = next((part for part in (path, *path.parents) if part.is_file()), None)
        if file is None:
            return path
        with file.open("rb") as reader:
            head = reader.read(tarfile.BLOCKSIZE)
    if not is_archive(head):
        return path
    with located(file), refusing("the archive is damaged or cut short"):
        return Member(_opened(file, head), PurePosixPath(*path.relative_to(file).parts))


def require_modest(archive: ZipFile, packed_bytes: int) -> None:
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


def _opened(path: Path, head: bytes) -> Archive:
    is_zip = head.startswith(_ZIP)
    is_plain_tar = _is_tar(head) and not is_zip
    with ExitStack() as on_failure:
        content: IO[bytes] = on_failure.enter_context(
            path.open("rb") if is_plain_tar else tempfile.TemporaryFile()  # noqa: SIM115
        )
        if not is_zip and not is_plain_tar:
            _decompress(path, head, content)
        spans = _unzip(path, content) if is_zip else _tar_spans(content)
        on_failure.pop_all()
    return Archive(path, content, spans)


def _unzip(path: Path, content: IO[bytes]) -> Spans:
    spans = {}
    with ZipFile(path) as archive:
        require_modest(archive, path.stat().st_size)
        for member in (member for member in archive.infolist() if not member.is_dir()):
            name, start = _member_path(member.filename), content.tell()
            with archive.open(member) as reader:
                shutil.copyfileobj(reader, content)
            spans[name] = Span(start, content.tell() - start)
    return spans


def _decompress(path: Path, head: bytes, content: IO[bytes]) -> None:
    opener = next(opener for magic, opener in _COMPRESSIONS.items() if head.startswith(magic))
    with opener(path) as reader:
        while chunk := reader.read(MB):
            is_tar = content.tell() or _is_tar(chunk)
            require(is_tar, "it is compressed, but is not a tar archive. Unpack it first.")
            content.write(chunk)
            _require_unpackable(content.tell(), path.stat().st_size)


def _tar_spans(content: IO[bytes]) -> Spans:
    spans: Spans = {}
    links = {}
    with tarfile.TarFile(fileobj=_Headers(content)) as archive:
        for count, member in enumerate(archive, 1):
            require_at_most(count, limits.ARCHIVE_MEMBERS, "members")
            name = _member_path(member.name)
            if member.isfile() and not member.issparse():
                spans[name] = Span(member.offset_data, member.size)
            elif member.issym() or member.islnk():
                start = name.parent if member.issym() else ""
                links[name] = PurePosixPath(posixpath.normpath(Path(start, member.linkname)))
    # A link means another member, or nothing.
    return spans | {name: spans[target] for name, target in links.items() if target in spans}


def _member_path(name: str) -> PurePosixPath:
    require_at_most(len(name), _LONGEST_NAME, "characters in a member's name")
    path = relative_path(name.lstrip("/"))
    require_at_most(len(path.parts), limits.NESTING, "levels of folders")
    return path


class _Headers(io.RawIOBase):
    """A tar file as `tarfile` sees it, which would hold a header of any declared length."""

    def __init__(self, content: IO[bytes]) -> None:
        self._content = content
        content.seek(0)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._content.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        require(0 <= size <= MB, "the archive is damaged: a member's header is too long")
        return self._content.read(size)
