"""Where unpacked files came from. Users know the archive, not the temporary folder."""

from pathlib import Path

# Each temporary folder that is in use, and the archive that is unpacked in it.
ARCHIVES: dict[Path, Path] = {}


def display_name(place: object) -> str:
    """A place as messages name it. An unpacked file is `archive/member`."""
    if isinstance(place, Path) and (folder := _temporary_folder(place)):
        return display_name(ARCHIVES[folder] / place.relative_to(folder))
    return str(place)


def original_file(path: Path) -> Path:
    """The outermost archive that a file was unpacked from, or else the file itself."""
    folder = _temporary_folder(path)
    return original_file(ARCHIVES[folder]) if folder else path


def _temporary_folder(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if folder in ARCHIVES), None)
