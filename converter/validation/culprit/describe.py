"""Describe the op that differs, and save it for a bug report."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from paddleops.converter.base.errors import Error, require
from paddleops.converter.export.build import build
from paddleops.converter.program.ir import Op
from paddleops.converter.storage.atomic import FileKind, replacing, require_replaceable
from paddleops.converter.storage.npz import NPZ, write_npz
from paddleops.converter.validation.culprit.reproducer import Reproducer, reproducers
from paddleops.converter.validation.culprit.to_program_json import arguments_of, saved_attributes
from paddleops.converter.validation.model_under_test import Subject
from paddleops.converter.validation.report import Culprit
from paddleops.converter.validation.verdict.comparison import compare
from paddleops.converter.validation.verdict.op_by_op import Difference

_WEIGHTS = "weights.npz"
# This file marks a folder whose program.json is a culprit, and so may be replaced by the next.
_SUMMARY = "culprit.json"
_JSON = FileKind("a JSON file", ".json")


def culprit_of(
    subject: Subject, difference: Difference, folder: Path | None, other_inputs: Sequence[Path]
) -> tuple[Culprit, list[str]]:
    """The culprit, and notes on what could not be saved."""
    culprit = _describe(difference)
    if folder is None:
        return culprit, []
    candidates = list(reproducers(subject.program, difference))
    if not candidates:
        return culprit, [f"nothing was saved: program.json cannot spell this {culprit.type} op"]
    showing = next((each for each in candidates if _differs(each, subject, difference.way)), None)
    inputs = [*subject.program.files, *other_inputs]
    path = _save(showing or candidates[0], culprit, folder, inputs)
    return replace(culprit, saved=str(path), reproduces=showing is not None), []


def _describe(difference: Difference) -> Culprit:
    origin, values = difference.ops[-1].origin, difference.values
    own = [op for op in difference.ops if op.origin == origin]
    written = {var for op in own for var in op.writes}
    operands = [var for op in own for var in op.reads if var not in written]
    others = [str(op.origin) for op in difference.ops if op.reads and op.origin != origin]
    return Culprit(
        place=origin.place,
        type=origin.type,
        attributes=_attributes(own[-1], values),
        operands={var.name: str(values[var]) for var in operands if var in values},
        variable=difference.var.name,
        error=difference.comparison.error,
        tolerance=difference.comparison.tolerance,
        detail=difference.comparison.detail,
        merged_with=tuple(dict.fromkeys(others)),
    )


def _attributes(op: Op, values: Mapping[Any, Any]) -> dict[str, Any]:
    if op.blocks:
        return {}
    return saved_attributes(op.origin.saved) if op.origin.saved else arguments_of(op, values)[1]


def _differs(reproducer: Reproducer, subject: Subject, way: str) -> bool:
    try:
        runner = subject.runner_of(build(reproducer.program).whole(), way)
        (got, *_) = runner.run(reproducer.feeds).values()
    except Error:
        return True
    return compare(got, reproducer.result).verdict == "mismatch"


def _save(reproducer: Reproducer, culprit: Culprit, folder: Path, inputs: Sequence[Path]) -> Path:
    path = folder / "program.json"
    archives = {folder / "inputs.npz": reproducer.feeds}
    document = reproducer.document
    if reproducer.weights:
        archives[folder / _WEIGHTS] = reproducer.weights
        document = {**document, "params": _WEIGHTS}
    summary = {"type": culprit.type, "variable": culprit.variable, "detail": culprit.detail}
    texts = {folder / _SUMMARY: summary, path: document}
    for file in (*texts, *archives):
        require_replaceable(file, NPZ if file in archives else _JSON, inputs)
        require(
            not file.exists() or (folder / _SUMMARY).exists(),
            f"cannot write {file}: it exists, and is not an earlier culprit's. Name a new folder.",
        )
    for file, content in texts.items():
        with replacing(file) as text:
            text.write(json.dumps(content, indent=1).encode())
    for file, arrays in archives.items():
        write_npz(file, arrays)
    return path
