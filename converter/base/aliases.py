"""What users may pass for a model, its weights and their plugins."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]


Params: TypeAlias = str | PathLike[str] | Mapping[str, Any] | None


Plugins: TypeAlias = Sequence[str | PathLike[str]] | None
