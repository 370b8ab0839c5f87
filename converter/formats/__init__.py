"""Readers: bytes to a program, one file per format. They know no op."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from paddleops.converter.errors import located, require
from paddleops.converter.formats import pir, program_desc, program_json
from paddleops.converter.formats.discovery import find_program, is_json
from paddleops.converter.formats.json_text import parse_json
from paddleops.converter.formats.saved import SavedProgram
from paddleops.converter.program import Program


def read(source: object, params: object = None) -> SavedProgram | Program:
    """PIR is canonical as it stands; the other formats still have their old spellings."""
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
    path = find_program(Path(source))  # type: ignore[arg-type]
    with located(path):
        content = path.read_bytes()
        document = parse_json(content) if is_json(content) else None
    if document is None:
        return program_desc.read(content, path, weights)
    if pir.is_pir(document):
        return pir.read(document, path, weights)
    return program_json.read(document, path, weights)
