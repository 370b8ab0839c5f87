"""The one exception that users see, and the wording that refusals share."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class Error(Exception):
    """A refusal. The message says what is wrong, where, and what to do."""

    def __str__(self) -> str:
        return "\n".join(printable(line) for line in super().__str__().split("\n"))


class RunError(Error):
    """What fails only if it runs. Inside a branch or a loop, it becomes an error at run time."""


def note(message: str) -> None:
    """Tell the user of something that is no reason to stop."""
    logging.getLogger("paddleops").warning("%s", printable(message))


def require(condition: object, message: str) -> None:
    if not condition:
        raise Error(message)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a place in front of any refusal, or failure of the file system, inside the block."""
    try:
        yield
    except Error as error:
        raise type(error)(f"{place}: {error}") from error.__cause__
    except OSError as error:
        raise Error(f"{place}: {error.strerror or error}") from error


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to append that offers the nearest known names, if any is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = [by_lower_case[match] for match in get_close_matches(name.lower(), by_lower_case)]
    return f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""


def printable(text: str) -> str:
    """Escape control characters, so that a name from a model cannot drive the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
