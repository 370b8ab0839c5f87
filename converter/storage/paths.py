"""Keep to a model's own folder, whatever its names and links say."""

import os
import re
from pathlib import Path, PurePosixPath, PureWindowsPath

from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import require_at_most

_STRAY = re.compile(r"\._.*|__MACOSX|.*(~|\.bak|\.orig)")


def read_whole(file: Path, most_bytes: int) -> bytes:
    require_at_most(file.stat().st_size, most_bytes, "bytes")
    return file.read_bytes()


def entries(folder: Path) -> list[Path]:
    """What a folder holds, but for macOS's shadows of the files, and editors' backups."""
    found = [entry for entry in folder.iterdir() if not _STRAY.fullmatch(entry.name)]
    return sorted(found, key=lambda entry: entry.name)


def relative_path(name: str) -> PurePosixPath:
    """A name that a model or an archive gives to a file of its own."""
    path = PureWindowsPath(name)  # which splits at both kinds of slash
    inner = PurePosixPath(*path.parts)
    has_anchor = path.anchor or PureWindowsPath(str(inner)).anchor  # `./C:x` hides a drive
    is_inside = not has_anchor and ".." not in path.parts and "\0" not in name
    require(is_inside, f"the name {name!r} leads outside the model's folder")
    return inner


def stays_in(folder: Path, file: Path) -> bool:
    """Whether no link leads out. Hugging Face's cache links each snapshot's files to its blobs."""
    root, target = Path(os.path.realpath(folder)), Path(os.path.realpath(file))
    blobs = [above.with_name("blobs") for above in root.parents if above.name == "snapshots"]
    return target.is_relative_to(root) or target.parent in blobs


def require_in(folder: Path, file: Path, advice: str) -> None:
    require(stays_in(folder, file), f"it is a link that leads outside the model's folder. {advice}")
