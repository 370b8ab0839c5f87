"""Strict JSON, with errors that say what to change."""

import json
import re
from collections import Counter
from typing import Any, NoReturn

from paddleops.converter.base.errors import Error
from paddleops.converter.base.limits import JSON_CONTAINERS, require_at_most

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
    text = _decode(content)
    require_at_most(text.count("[") + text.count("{"), JSON_CONTAINERS, "arrays and objects")
    try:
        return json.loads(text, object_pairs_hook=_build_object, parse_constant=_reject)
    except json.JSONDecodeError as error:
        hints = (hint for typed, hint in _HINTS.items() if re.match(typed, text[error.pos :]))
        hint = next(hints, None)
        _refuse(text[: error.pos], f"{error.msg} ({hint})" if hint else error.msg)
    except RecursionError as error:
        raise Error("malformed JSON: it is nested too deeply") from error
    except ValueError as error:
        raise Error(f"malformed JSON: {error}") from error


def _decode(content: bytes) -> str:
    encoding = json.detect_encoding(content)
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, errors="replace")
        _refuse(before, f"this is not {error.encoding.upper()} text. Save the file as UTF-8.")


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.80} stands twice in one object")
    return result


def _reject(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a number that JSON can hold (1e999 is infinity)")


def _refuse(before: str, problem: str) -> NoReturn:
    lines = re.split(r"\r\n?|\n", before)
    raise Error(f"malformed JSON at line {len(lines)}, column {len(lines[-1]) + 1}: {problem}")
