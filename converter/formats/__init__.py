"""Readers: bytes to a program, one file per format. They know no op."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from paddleops.converter.base import limits
from paddleops.converter.base.errors import located, require
from paddleops.converter.formats import pir, program_desc, program_json
from paddleops.converter.formats.discovery import find_program
from paddleops.converter.formats.json_text import parse_json
from paddleops.converter.formats.saved import SavedProgram
from paddleops.converter.formats.sniffing import Kind, kind_of
from paddleops.converter.program.ir import Program
from paddleops.converter.storage.paths import read_whole


def read(
    source: object, params: object = None, unpack: Callable[[Path], Path] = Path
) -> SavedProgram | Program:
    """PIR is canonical as it stands; ops of the other formats still have to be translated."""
    require(
        params is None or isinstance(params, str | PathLike | Mapping),
        f"params must be a path or a dict of arrays, not {type(params).__name__}",
    )
    weights: Any = Path(params) if isinstance(params, str | PathLike) else params
    if isinstance(source, Mapping):
        return program_json.read(source, None, weights)
    require(
        isinstance(source, str | PathLike),
        f"a source is a path, or program.json's content as a dict, not {type(source).__name__}",
    )
    path = find_program(unpack(Path(source)))  # type: ignore[arg-type]
    with located(path):
        is_json = kind_of(path) is not Kind.PROGRAM_DESC
        content = read_whole(path, limits.JSON_BYTES if is_json else limits.PROGRAM_DESC_BYTES)
        document: Any = parse_json(content) if is_json else None
    if is_json and not pir.is_pir(document):
        return program_json.read(document, path, weights)  # its .npz is a zip, and stays packed
    if isinstance(weights, Path):
        weights = unpack(weights)
    if is_json:
        return pir.read(document, path, weights)
    return program_desc.read(content, path, weights)
