"""Named arrays in an .npz file, which is a zip archive that anyone may unpack."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from urllib.parse import quote
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import located, refusing, require
from paddleops.converter.base.limits import require_at_most
from paddleops.converter.base.names import Namespace
from paddleops.converter.storage.archives import require_within_limits
from paddleops.converter.storage.atomic import FileKind, replacing

# A member whose name had to be escaped has the array's own name in its comment, after this.
_NAME_COMMENT = b"paddleops.name="
# Escaping makes up to 12 bytes of a character, and a member's name holds 65,535.
_LONGEST_NAME = 5000


def _holds_arrays(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return all(name.endswith(".npy") for name in archive.namelist())
    except BadZipFile:
        return False


NPZ = FileKind("an .npz file", ".npz", _holds_arrays)


def member_name(name: str) -> str:
    """The name, percent-encoded if it could leave the folder that the archive is unpacked in.

    A usual name, such as `save_infer_model/scale_0.tmp_0`, stays as it is.
    """
    path = PureWindowsPath(name)  # which knows drives, and both kinds of slash
    if name.isprintable() and "\\" not in name and not path.anchor and ".." not in path.parts:
        return name
    return quote(name, safe="").replace("..", "%2E%2E")


def read_npz(path: Path) -> dict[str, Array]:
    with (
        located(path),
        path.open("rb") as file,
        refusing("it is not a whole .npz file of plain arrays"),
        ZipFile(file) as archive,
    ):
        require_within_limits(archive, path.stat().st_size)
        arrays: dict[str, Array] = {}
        for member in (member for member in archive.infolist() if not member.is_dir()):
            name = _array_name(member)
            require(name not in arrays, f"it has two arrays called {name!r}")
            with archive.open(member) as reader:
                arrays[name] = np.lib.format.read_array(reader, allow_pickle=False)
        return arrays


def _array_name(member: ZipInfo) -> str:
    if member.comment.startswith(_NAME_COMMENT):
        return member.comment.removeprefix(_NAME_COMMENT).decode()
    return member.filename.removesuffix(".npy")


def write_npz(path: Path, arrays: Mapping[str, Array]) -> None:
    escaped_names = Namespace(arrays)
    with replacing(path) as file, ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            require_at_most(len(name), _LONGEST_NAME, "characters in an array's name")
            if member_name(name) == name:
                member = ZipInfo(f"{name}.npy")
            else:
                member = ZipInfo(f"{escaped_names.fresh(member_name(name))}.npy")
                member.comment = _NAME_COMMENT + name.encode()
            with archive.open(member, "w", force_zip64=True) as writer:
                np.save(writer, array, allow_pickle=False)
