"""Find the program that a path means, by content."""

import re
from pathlib import Path

from paddleops.converter.errors import Error, located, require

_HEAD_BYTES = 4096
# A ProgramDesc opens with its first block: that block's length, index 0 and parent -1.
_PROGRAM_DESC = re.compile(rb"\x0a[\x80-\xff]{0,4}[\x00-\x7f]\x08\x00\x10\xff")
_JSON = re.compile(rb"[\s\x00\xef\xbb\xbf\xfe\xff]*[{\[]")
_PROGRAM_KEY = re.compile(rb'"(base_code|vars)"\s*:|"ops"\s*:\s*\[\s*{')


def is_program_desc(content: bytes) -> bool:
    return _PROGRAM_DESC.match(content) is not None


def is_json(content: bytes) -> bool:
    return _JSON.match(content) is not None and not is_program_desc(content)


def find_program(path: Path) -> Path:
    """The program of a folder, of a weights file or of a common prefix; else the file itself."""
    with located(path):
        if path.is_dir():
            return _only(_programs_among(sorted(path.iterdir())), "the folder")
        if path.is_file() and path.suffix != ".pdiparams":
            return path
        prefix = path.stem if path.is_file() else path.name
        siblings = [path.with_name(prefix + suffix) for suffix in (".pdmodel", ".json")]
        programs = _programs_among(siblings)
        require(programs or path.exists(), "there is no such file or folder")
        return _only(programs, "that name")


def _programs_among(paths: list[Path]) -> list[Path]:
    return [path for path in paths if path.is_file() and _is_program(path)]


def _is_program(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not is_json(head):
        return is_program_desc(head)
    return path.name == "program.json" or bool(_PROGRAM_KEY.search(head.replace(b"\0", b"")))


def _only(programs: list[Path], where: str) -> Path:
    if not programs:
        raise Error(
            f"no Paddle program goes with {where}. "
            "A model has a __model__, a .pdmodel, Paddle 3's .json, or a program.json."
        )
    names = ", ".join(program.name for program in programs)
    require(len(programs) == 1, f"several programs go with {where}: {names}. Name one of them.")
    return programs[0]
