"""What users may pass for a model, its weights, their plugins and its inputs."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]
Params: TypeAlias = str | PathLike[str] | Mapping[str, Any] | None
Plugins: TypeAlias = Sequence[str | PathLike[str]] | None
InputShapes: TypeAlias = Mapping[str, Sequence[int | str | None]] | None
Calibration: TypeAlias = (
    str | PathLike[str] | Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
)
