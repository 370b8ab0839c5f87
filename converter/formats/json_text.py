"""Strict JSON, with errors that give the place."""

import json
from collections import Counter
from typing import Any

from paddleops.converter.errors import Error


def parse_json(content: bytes) -> Any:
    try:
        return json.loads(content, object_pairs_hook=_object_with_distinct_keys)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Error(f"malformed JSON at {place}: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise Error(f"malformed JSON: {error}") from error


def _object_with_distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise Error(f"the key {key!r} stands twice in one JSON object")
    return result
