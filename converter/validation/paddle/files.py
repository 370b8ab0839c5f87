"""Lay out a saved model so that Paddle can load it, wherever its files came from."""

import json
import shutil
from pathlib import Path
from typing import Any

from paddleops.converter.base.errors import require
from paddleops.converter.editing.variables import latest_variables
from paddleops.converter.formats.json_text import parse_json
from paddleops.converter.program.ir import Program, Var
from paddleops.converter.storage.paths import relative_path
from paddleops.converter.validation.paddle.pir_editing import cut, redeclare


def stage(source: Program, program: Program, folder: Path) -> dict[str, Any]:
    """Copy the source's files, and describe the job. `program` is the source with any edits."""
    inputs = [feed.var for feed in program.feeds]
    outputs = [var for _, var in program.fetches]
    is_cut = (inputs, outputs) != ([f.var for f in source.feeds], [v for _, v in source.fetches])
    if is_cut:
        _require_nameable(program)
    job = {
        "format": source.format,
        "feeds": [var.name for var in inputs],
        "cut_at": [var.name for var in outputs] if is_cut else None,
        "separate_weights": _stage_weights(source, folder),
    }
    if source.format != "PIR":
        _copy(source.files[0], folder / "model.pdmodel")
        return job
    document = parse_json(source.files[0].read_bytes())
    if is_cut:
        cut(document, program.feeds, outputs)
    redeclare(document, program.feeds)
    (folder / "model.json").write_text(json.dumps(document), "utf-8")
    return job


def _stage_weights(source: Program, folder: Path) -> list[str] | None:
    """The names of the weights, if each has a file. Paddle itself pairs a combined file's."""
    files = {name: weight.stored[0] for name, weight in source.weights.items() if weight.stored}
    if all(file.name == name.rpartition("/")[2] for name, file in files.items()):
        for name, file in files.items():
            _copy(file, folder / "weights" / relative_path(name))
        return list(files)
    _copy(next(iter(files.values())), folder / "model.pdiparams")
    return None


def _copy(file: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, target)


def _require_nameable(program: Program) -> None:
    """Paddle knows a variable by its name alone, and fetches its last value."""
    advice = "Validate the uncut model with --paddle, and this one without."
    latest = latest_variables(program)
    written = {var.name for op in program.ops for var in op.writes}
    for name, var in program.fetches:
        is_named = not var.is_internal and latest.get(var.name, var) == var
        require(is_named, f"Paddle cannot stop at {name!r}, which has no name of its own. {advice}")
    for feed in program.feeds:
        is_rewritten = feed.var.name in written
        require(
            feed.var == Var(feed.var.name) or not is_rewritten,
            f"Paddle cannot start at {feed.name!r}, which a needed op writes too. {advice}",
        )
