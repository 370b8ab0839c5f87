"""`convert --validate`: judge the new file while the old one is still in place."""

import gc
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from paddleops.converter.base.errors import located, require
from paddleops.converter.commands.options import Options
from paddleops.converter.loading import open_program
from paddleops.converter.validation.report import Report


def require_valid(
    source: Path,
    options: Options,
    output: Path,
    show: Callable[[Report], None],
    feeds: Mapping[str, Any] | None,
    candidate: Path,
) -> None:
    from paddleops.converter.validation.validator import validate

    gc.enable()  # it was paused for the conversion, but validation makes much garbage
    with (
        located(f"{output} is not written, since it could not be validated"),
        open_program(source, options.params, options.plugins) as program,
    ):
        report = validate(program, candidate, feeds, expect=None, provider="cpu", folder=None)
    show(report)
    require(
        report.ok,
        f"{output} is not written, since it did not pass. "
        "To write it anyway, leave out --validate.",
    )
