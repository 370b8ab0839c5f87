"""Strict JSON, with errors that give the place."""

import json
import re
from typing import Any, NoReturn

from paddleops.converter.base.errors import Error
from paddleops.converter.base.limits import JSON_CONTAINERS, require_at_most

_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}\[\]]|NaN|-?Infinity|\d{400,}')
_DEEPEST = 400
# What people type, by the text at which the parser stops.
_HINTS = {
    r"//|/\*|#": "JSON has no comments",
    r"['\u2018\u2019\u201c\u201d]": 'text goes in straight double quotes, "so"',
    r",?\s*[\]}]": "no comma may follow the last item",
    r"True|False|None": "write true, false or null",
    r"[\uff0c\uff1a\u3000\xa0]": "this is a full-width or no-break character: type the ASCII one",
    r"\Z": "the file ends too early",
}


def parse_json(content: bytes) -> Any:
    text = _decoded(content)
    require_at_most(text.count("[") + text.count("{"), JSON_CONTAINERS, "arrays and objects")
    try:
        return json.loads(text, object_pairs_hook=_with_distinct_keys, parse_constant=_reject)
    except json.JSONDecodeError as error:
        hints = (hint for typed, hint in _HINTS.items() if re.match(typed, text[error.pos :]))
        hint = next(hints, None)
        _refuse(text[: error.pos], f"{error.msg} ({hint})" if hint else error.msg)
    except (ValueError, RecursionError) as error:
        _refuse_first_fault(text)
        raise Error(f"malformed JSON: {error}") from error


def _decoded(content: bytes) -> str:
    encoding = json.detect_encoding(content)
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, errors="replace")
        _refuse(before, f"this is not {error.encoding.upper()} text. Save the file as UTF-8.")


def _with_distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise ValueError("a key stands twice")
    return result


def _reject(constant: str) -> NoReturn:
    raise ValueError(constant)


def _refuse_first_fault(text: str) -> None:
    """Find what the parser refuses without giving a place."""
    open_keys: list[set[str]] = []
    for token in _TOKEN.finditer(text):
        problem = None
        if token[2]:
            key = json.loads(token[1])
            problem = key in open_keys[-1] and f"the key {key!r} stands twice in one object"
            open_keys[-1].add(key)
        elif token[0] in "{[":
            open_keys.append(set())
            problem = len(open_keys) > _DEEPEST and "it is nested too deeply"
        elif token[0] in "}]":
            open_keys.pop()
        elif not token[1]:
            problem = f"{token[0]:.20} is not a number that JSON can hold (1e999 is infinity)"
        if problem:
            _refuse(text[: token.start()], problem)


def _refuse(before: str, problem: str) -> NoReturn:
    lines = re.split(r"\r\n?|\n", before)
    raise Error(f"malformed JSON at line {len(lines)}, column {len(lines[-1]) + 1}: {problem}")
