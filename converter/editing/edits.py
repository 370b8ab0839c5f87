"""The edits that a user asks for. A model records them, so that `validate` can make them too."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from paddleops.converter.base.errors import Error, located, require
from paddleops.converter.base.parsing import parse_dimension, parse_name


@dataclass(frozen=True)
class Edits:
    input_shapes: Mapping[str, Sequence[int | str]]
    inputs: Sequence[str]
    outputs: Sequence[str]
    drop_nms: bool
    rename: Mapping[str, str]

    @classmethod
    def of(
        cls,
        input_shapes: Any = None,
        inputs: Any = None,
        outputs: Any = None,
        drop_nms: bool = False,
        rename: Any = None,
    ) -> "Edits":
        shapes = _mapping("input_shapes", input_shapes)
        return cls(
            {name: _shape(name, shape) for name, shape in shapes.items()},
            _names("inputs", inputs),
            _names("outputs", outputs),
            bool(drop_nms),
            {old: parse_name(new, "rename") for old, new in _mapping("rename", rename).items()},
        )

    @classmethod
    def from_json(cls, text: str) -> "Edits":
        try:
            return cls.of(**json.loads(text))
        except (RecursionError, TypeError, ValueError) as error:
            raise Error(
                f"the model's record of how it was converted is damaged: {error}"
            ) from error

    def to_json(self) -> str:
        return json.dumps({key: value for key, value in asdict(self).items() if value})


def _names(what: str, given: Any) -> list[str]:
    items = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return list(dict.fromkeys(parse_name(item, what) for item in items))


def _mapping(what: str, given: Any) -> dict[str, Any]:
    require(given is None or isinstance(given, Mapping), f"{what} must be a dict")
    return {parse_name(key, what): value for key, value in (given or {}).items()}


def _shape(name: str, given: Any) -> list[int | str]:
    with located(f"the shape for {name!r}"):
        require(isinstance(given, list | tuple), f"it must be a list, not {given!r}")
        dims = [parse_dimension(dim) for dim in given]
        for dim in dims:  # 64x64 is a mistyped size
            is_clear = isinstance(dim, int) or dim.isidentifier()
            require(is_clear, f"{dim!r} is not a size, nor -1 or a name for one that varies")
        return dims
