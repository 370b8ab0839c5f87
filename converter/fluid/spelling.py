"""A spelling: how a 1.x or 2.x op's type, slots and attributes map to a canonical op's."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from paddleops.converter.base.discovery import import_families
from paddleops.converter.fluid.draft import Draft


@dataclass(frozen=True)
class Spelling:
    canonical: str
    outputs: tuple[str, ...]
    training_outputs: tuple[str, ...]
    older_outputs: Mapping[str, str] = field(default_factory=dict)
    rename: Mapping[str, str] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    inert: tuple[str, ...] = ()
    only: Mapping[str, Any] = field(default_factory=dict)
    rewrite: Callable[[Draft], None] | None = None
    is_fused: bool = False

    def parameter(self, written: str, is_slot: bool) -> str:
        """The canonical name of a slot or an attribute. `AxisTensor` is `axis`."""
        if written in self.rename:
            return self.rename[written]
        if not is_slot:
            return "data_format" if written == "data_layout" else written
        stem = re.sub(r"(?<=.)Tensor(List)?$", "", written).replace("@GRAD", "Grad")
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", stem).lower()

    def written(self, parameter: str, is_slot: bool) -> str:
        """The reverse of `parameter`, for messages."""
        for written, renamed in self.rename.items():
            if renamed == parameter and written[0].isupper() == is_slot:
                return written
        if not is_slot:
            return parameter
        return re.sub("Grad$", "@GRAD", parameter.title().replace("_", ""))


_SPELLINGS: dict[str, Spelling] = {}


def spell(
    types: str,
    to: str | None = None,
    *,
    outputs: str = "Out",
    training_outputs: str = "",
    older_outputs: Mapping[str, str] | None = None,
    rename: Mapping[str, str] | None = None,
    defaults: Mapping[str, Any] | None = None,
    inert: str = "",
    only: Mapping[str, Any] | None = None,
    rewrite: Callable[[Draft], None] | None = None,
    is_fused: bool = False,
) -> None:
    """Declare old op types. Lists of names are strings with spaces between.

    to: the canonical type, where it is another.
    outputs: the output slots, in the order of the canonical op's results.
    training_outputs: slots that are not computed. Reading one is refused.
    older_outputs: names that other releases give to output slots, each with the one in `outputs`.
    rename: slots and attributes that the general rules do not name rightly.
    defaults: attributes, by canonical name, whose default was not today's.
    inert: attributes and input slots that cannot change a result.
    only: attributes that are supported at one value, which does nothing.
    rewrite: the last step, for what a table cannot say.
    is_fused: it may have any other output slots, which hold intermediate results and are not
        computed. The passes that make such ops write slots that even Paddle does not declare.
    """
    for op_type in types.split():
        assert op_type not in _SPELLINGS, f"{op_type} is spelt twice"
        _SPELLINGS[op_type] = Spelling(
            canonical=to or op_type,
            outputs=tuple(outputs.split()),
            training_outputs=tuple(training_outputs.split()),
            older_outputs=older_outputs or {},
            rename=rename or {},
            defaults=defaults or {},
            inert=tuple(inert.split()),
            only=only or {},
            rewrite=rewrite,
            is_fused=is_fused,
        )


@cache
def spelling_table() -> Mapping[str, Spelling]:
    import_families("paddleops.converter.fluid.spellings")
    return _SPELLINGS
