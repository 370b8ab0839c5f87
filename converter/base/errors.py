"""The one exception that users see, and the wording that refusals share."""

import logging
import os
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

from paddleops.converter.base.unpacked import display_name

TRACEBACK_VARIABLE = "PADDLEOPS_TRACEBACK"
_LONGEST_TYPED_NAME = 200


class Error(Exception):
    """A refusal. The message says what is wrong, where, and what to do."""

    def __str__(self) -> str:
        return "\n".join(printable(line) for line in super().__str__().split("\n"))


class RunError(Error):
    """A fault that matters only if the op runs. In a branch or a loop, the model raises it."""

    # The message that the model then holds. It must not name the user's folders.
    in_model = "this branch cannot run on inputs of these shapes"


class InternalError(Error):
    """A bug in paddleops. Its `__cause__` is the exception that showed it."""

    @classmethod
    def of(cls, error: Exception, place: object = "") -> "InternalError":
        where = f" at {place}" if place else ""
        return cls(
            f"paddleops has a bug{where}: {type(error).__name__}: {error!s:.200}\n"
            f"Please report it, with the traceback that {TRACEBACK_VARIABLE}=1 prints."
        )


def note(message: str) -> None:
    """Tell the user of something that is no reason to stop."""
    logging.getLogger("paddleops").warning("%s", printable(message))


def print_traceback(error: Exception) -> None:
    """Print it only if the user has asked for tracebacks."""
    if os.environ.get(TRACEBACK_VARIABLE, "") not in ("", "0"):
        lines = "".join(traceback.format_exception(error)).splitlines()
        print("\n".join(map(printable, lines)), file=sys.stderr)


def require(condition: object, message: str) -> None:
    if not condition:
        raise Error(message)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a place in front of any refusal, or failure of the file system, inside the block."""
    try:
        yield
    except Error as error:
        raise type(error)(_with_place(place, error)) from error.__cause__
    except OSError as error:
        raise Error(_with_place(place, error.strerror or error)) from error
    except MemoryError as error:
        raise Error(_with_place(place, "there is not enough memory for it")) from error


def _with_place(place: object, problem: object) -> str:
    return f"{printable(display_name(place))}: {problem}"


@contextmanager
def refusing(problem: str) -> Iterator[None]:
    """Turn whatever a parser raises on bad content into a refusal."""
    try:
        yield
    except (Error, MemoryError):
        raise
    except (NameError, ImportError) as error:  # no content can cause these
        raise InternalError.of(error) from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno:  # the file system's fault, not the content's
            raise
        raise Error(f"{problem} ({printable(str(error)):.200})") from error


@contextmanager
def only_refusals(place: object, problem: str) -> Iterator[None]:
    """Turn any other exception of a whole stage into a refusal. Refusals pass through."""
    try:
        with refusing(_with_place(place, problem)):
            yield
    except (MemoryError, OSError):
        with located(place):
            raise


@contextmanager
def reporting_bugs(place: object = "") -> Iterator[None]:
    """Report any exception but a refusal as a bug. For stages whose input is already checked."""
    try:
        yield
    except Error:
        raise
    except (MemoryError, OSError):
        with located(place or "paddleops"):
            raise
    except Exception as error:
        raise InternalError.of(error, place) from error


def with_op_type(op_type: str, message: str) -> str:
    return (
        message if message.startswith((f"{op_type}:", f"{op_type} ")) else f"{op_type}: {message}"
    )


def listed(items: Sequence[str], most: int = 5) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return printable(", ".join(items[:most])) + more


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to append that offers the nearest known names, if any is near."""
    if len(name) > _LONGEST_TYPED_NAME:  # comparing takes quadratic time
        return ""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = [by_lower_case[match] for match in get_close_matches(name.lower(), by_lower_case)]
    return f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""


def printable(text: str) -> str:
    """Escape control characters, so that a name from a model cannot drive the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
