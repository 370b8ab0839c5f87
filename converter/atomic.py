"""Write a file so that a failure leaves the old one whole."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from paddleops.converter.errors import located, require
from paddleops.converter.files import File, on_disk


@contextmanager
def replacing(path: Path, shown_as: Path | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has succeeded."""
    with located(f"cannot write {shown_as or path}"):
        target = Path(os.path.realpath(path))
        require(target.is_file() or not target.exists(), "it is not a regular file")
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def require_not_an_input(output: Path, inputs: Iterable[File]) -> None:
    with located(f"cannot write {output}"):
        overwrites = output.exists() and any(output.samefile(on_disk(file)) for file in inputs)
        require(not overwrites, "it is one of the input files. Name another output.")
