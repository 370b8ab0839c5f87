"""Write a file so that a failure leaves the old one whole."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from paddleops.converter.errors import located, require


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has succeeded."""
    with located(f"cannot write {path}"):
        target = path.resolve()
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


def require_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    with located(f"cannot write {output}"):
        overwrites = output.exists() and any(map(output.samefile, inputs))
        require(not overwrites, "it is one of the input files. Name another output.")
