"""`convert --all`: convert every model under a folder, and go on after one that fails."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from paddleops.converter.base.errors import Error, located, note, require
from paddleops.converter.base.unpacked import display_name
from paddleops.converter.commands import conversion, paddlex
from paddleops.converter.commands.checking import require_valid
from paddleops.converter.commands.options import Options
from paddleops.converter.commands.worker import Worker
from paddleops.converter.editing import Edits
from paddleops.converter.export.targets import target_for
from paddleops.converter.formats.discovery import explain_no_program
from paddleops.converter.formats.tree_search import Finding, find_all
from paddleops.converter.passes.opsets import OPSETS
from paddleops.converter.runtime.runner import python_ops_of
from paddleops.converter.storage.atomic import output_path
from paddleops.converter.validation.report import Report


@dataclass(frozen=True)
class Outcome:
    model: str  # its path under the folder
    output: Path | None = None
    problem: str = ""


def convert_all(
    top: Path, output: str, options: Options, validate: bool, announce: Callable[[str], object]
) -> Iterator[Outcome]:
    """`announce` gets each model's name before it is converted."""
    folder = _output_folder(output)
    _require_usable(options)
    written: dict[tuple[int, int], str] = {}
    found_any = False
    with closing(find_all(top)) as findings, closing(Worker()) as worker:
        for finding in findings:
            found_any = True
            name = os.path.relpath(display_name(finding.path), top)
            announce(name)
            try:
                require(not finding.problem, finding.problem)
                target = _target_of(finding, folder)
                path = conversion.model_path(target)
                rival = written.get(_identity(path)) if path.exists() else None
                require(rival is None, f"cannot write {path}: {rival} was converted to it")
                worker.call(partial(_convert_one, finding.path, target, options, validate))
                written[_identity(path)] = name
                outcome = Outcome(name, path)
            except (Error, OSError) as error:
                outcome = Outcome(name, problem=str(error))
            yield outcome
    if not found_any:
        with located(top):
            raise Error(explain_no_program(top))


def _output_folder(output: str) -> Path:
    folder = output_path(output)
    with located(f"cannot write to {folder}"):
        nearest = next(place for place in (folder, *folder.parents) if place.exists())
        require(nearest.is_dir(), f"--all needs a folder, and {nearest} is a file")
        is_named_as_file = output.lower().endswith(".onnx") and not folder.exists()
        require(not is_named_as_file, "--all writes a folder of models, not one .onnx file")
    return folder


def _require_usable(options: Options) -> None:
    """What would fail for every model is refused once."""
    opset = max(options.opset, OPSETS[0]) if options.opset_is_floor else options.opset
    replace(options, opset=opset).pass_to(target_for)
    options.pass_to(Edits.of)
    require(not (options.int8 and options.fp16), "give either --int8 or --fp16, not both")
    python_ops_of(options.plugins)


def _target_of(finding: Finding, folder: Path) -> str:
    """A PaddleX model gets a folder, and so its other files."""
    place = folder / finding.place
    is_main = finding.is_alone or f"{place.name}.onnx" == paddlex.MODEL_NAME
    if is_main and paddlex.companions_in(finding.path.parent):
        return f"{place.parent}{os.sep}"
    require(not Path(f"{place}.onnx").is_dir(), f"cannot write {place}.onnx: it is a folder")
    return f"{place}.onnx"


def _identity(path: Path) -> tuple[int, int]:
    """Two names can mean one file: through a link, or where case is ignored."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _convert_one(source: Path, output: str, options: Options, validate: bool) -> None:
    path = conversion.model_path(output)
    check = partial(require_valid, source, options, path, _note_mismatches) if validate else None
    conversion.convert(source, output, options, check)


def _note_mismatches(report: Report) -> None:
    """In place of the whole report: what went wrong, and what the check could not show."""
    for row in (row for row in report.rows if not row.ok):
        note(f"{row.name}: {row.verdict}. {row.detail}".strip())
    if report.culprit:
        note(f"the first op that differs is {report.culprit.place} ({report.culprit.type})")
    for text in report.notes:
        note(text)
