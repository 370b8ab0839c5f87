"""Names and sizes as a user types them, in a program.json or in an argument."""

from numbers import Real
from typing import Any

from paddleops.converter.base.errors import require


def parse_name(given: Any, what: str) -> str:
    is_name = isinstance(given, str) and given and given.isprintable()
    require(is_name, f"{what}: {given!r} is not a name")
    return given


def parse_dimension(given: Any) -> int | str:
    """A size; or, for one that varies, its name or -1."""
    if given is None or given in ("?", "None", "-1", ""):
        return -1
    problem = f"{given!r} is not a size. Write a whole number; -1, null or a name if it varies."
    if isinstance(given, str):
        require(not given.isdigit(), f"write the size {given!r} without quotes")
        return parse_name(given, "a dimension")
    require(is_whole(given) and -1 <= given < 2**63, problem)
    return int(given)


def is_whole(given: Any) -> bool:
    return isinstance(given, Real) and not isinstance(given, bool) and given % 1 == 0
