"""All that a conversion can be asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from paddleops.converter.base.aliases import Params, Plugins
from paddleops.converter.editing import Edits
from paddleops.converter.graph.target import OPSET


@dataclass(frozen=True)
class Options:
    params: Params = None
    opset: int = OPSET
    opset_is_floor: bool = False
    portable: bool = False
    optimize: bool = True
    edits: Edits = field(default_factory=Edits.of)
    output_names: Sequence[str] | None = None  # a new name for each output, in order
    fp16: bool = False
    plugins: Plugins = None
    keep_ops: Sequence[str] | None = None
    external_data: bool = False
    data_file: Path | None = None  # where external data goes, if there is any
    metadata: Mapping[str, str] = field(default_factory=dict)
    metadata_files: Sequence[Path] = ()  # what the metadata was read from
