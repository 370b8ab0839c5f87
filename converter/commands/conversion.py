"""The whole of `paddleops.convert`: read, edit, build, add metadata and write."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import onnx

from paddleops.converter.base import metadata_keys
from paddleops.converter.base.aliases import Source
from paddleops.converter.base.errors import listed, note, reporting_bugs, require
from paddleops.converter.base.parsing import parse_name
from paddleops.converter.commands import garbage_collection, paddlex
from paddleops.converter.commands.options import Options
from paddleops.converter.editing import Edits, apply_edits
from paddleops.converter.editing.detours import suggest_cut
from paddleops.converter.export import writing
from paddleops.converter.export.build import OpsetTooLow, build
from paddleops.converter.export.targets import target_for
from paddleops.converter.graph.serialization import Model
from paddleops.converter.loading import open_program
from paddleops.converter.passes.int8 import FIRST_OPSET
from paddleops.converter.passes.opsets import OPSETS
from paddleops.converter.program.ir import Program
from paddleops.converter.storage.atomic import output_path
from paddleops.converter.support import Unsupported

if TYPE_CHECKING:
    from paddleops.converter.calibration.quantization import Quantization

Check: TypeAlias = Callable[[Mapping[str, Any] | None, Path], None]


@garbage_collection.paused()
def convert(
    source: Source,
    output: str | PathLike[str] | None,
    options: Options,
    check: Check | None = None,
    report: Callable[[str], object] = note,
) -> onnx.ModelProto | None:
    """`check` gets the new file before it replaces the old one, and raises to prevent that.

    It also gets real inputs, if there are any. `report` is told what `--int8` has done.
    """
    edits = options.pass_to(Edits.of)
    with options.pass_to(partial(open_program, source)) as saved, reporting_bugs(saved.source):
        if options.output_names is not None:
            edits = _rename_by_position(saved, edits, options.output_names)
        program = apply_edits(saved, edits)
        quantization = _quantization(program, options)
        try:
            model = _build(program, options, quantization)
        except Unsupported as error:
            raise Unsupported(f"{error}\n{suggest_cut(saved, edits)}".rstrip()) from None
        if edits.input_shapes:
            from paddleops.converter.validation.resize_check import require_none_built_in

            with_saved_shapes = apply_edits(saved, replace(edits, input_shapes={}))
            require_none_built_in(program, with_saved_shapes.feeds)
        _add_metadata(model.proto, options, edits, _folder_of(program))
        feeds = None
        if quantization:
            model.proto.metadata_props.add(
                key=metadata_keys.INT8, value=quantization.outcome.to_json()
            )
            report(quantization.outcome.describe(model))
            feeds = None if options.calibrate is None else quantization.runs[0].read()
        if output is None:
            require(not options.external_data, "external data needs an output file")
            return model.whole()
        _write(model, program, output, options, check and partial(check, feeds))
        return None


def _rename_by_position(saved: Program, edits: Edits, new: Sequence[str]) -> Edits:
    """Turn a list of output names into a renaming, which the model records for `validate`."""
    old = [name for name, _ in apply_edits(saved, replace(edits, rename={})).fetches]
    require(
        len(new) == len(old),
        f"output_names must have one name for each output, and has {len(new)}. "
        f"The model has {len(old)}: {listed(old)}",
    )
    require(edits.rename.keys().isdisjoint(old), "output_names and --rename both name an output")
    new_names = [parse_name(name, "output_names") for name in new]
    return replace(edits, rename={**edits.rename, **dict(zip(old, new_names, strict=True))})


def _quantization(program: Program, options: Options) -> "Quantization | None":
    if not options.int8:
        require(options.calibrate is None, "--calibrate gives inputs for --int8: add that flag")
        return None
    require(not options.fp16, "give either --int8 or --fp16, not both")
    from paddleops.converter.calibration.quantization import Quantization

    return Quantization(program, options.calibrate)


def _build(program: Program, options: Options, quantization: "Quantization | None") -> Model:
    def build_at(opset: int) -> Model:
        target = replace(options, opset=opset).pass_to(partial(target_for, quantize=quantization))
        if quantization and opset < FIRST_OPSET:
            raise OpsetTooLow(f"--int8 needs --opset {FIRST_OPSET} or higher", FIRST_OPSET)
        return build(program, target)

    if not options.opset_is_floor:
        return build_at(options.opset)
    opset = max(options.opset, OPSETS[0])
    try:
        model = build_at(opset)
    except OpsetTooLow as error:
        opset = error.lowest
        model = build_at(opset)
    if opset != options.opset:
        note(f"the opset was raised from {options.opset} to {opset}, the lowest that works")
    return model


def model_path(output: str | PathLike[str]) -> Path:
    """The file that an output means: a folder gets the name that PaddleX looks for."""
    path = output_path(output)
    is_folder = os.fspath(output).endswith(("/", os.sep)) or os.path.isdir(output)  # noqa: PTH112
    return path / paddlex.MODEL_NAME if is_folder else path


def _write(
    model: Model,
    program: Program,
    output: str | PathLike[str],
    options: Options,
    check: writing.Check | None,
) -> None:
    path, folder = model_path(output), _folder_of(program)
    companions = paddlex.companions_in(folder) if folder else {}
    plugins = map(Path, options.plugins or ())
    inputs = [*program.files, *companions.values(), *plugins, *options.metadata_files]
    copies = {} if path == Path(output) else paddlex.companions_to_copy(folder, path.parent)
    writing.save(
        model,
        path,
        external_data=options.external_data,
        data_file=options.data_file,
        inputs=inputs,
        check=check,
    )
    paddlex.copy_companions(copies)


def _folder_of(program: Program) -> Path | None:
    return program.files[0].parent if program.files else None


def _add_metadata(
    proto: onnx.ModelProto, options: Options, edits: Edits, folder: Path | None
) -> None:
    entries = dict(options.metadata or {})
    for key, value in entries.items():
        is_text = isinstance(key, str) and isinstance(value, str)
        require(is_text and key, f"metadata must be text under a name, not {key!r}: {value!r:.60}")
        is_ours = key.startswith(metadata_keys.RESERVED_PREFIX)
        require(not is_ours, f"the metadata key {key!r} is reserved for paddleops itself")
    lacks_characters = metadata_keys.CHARACTERS not in entries
    if lacks_characters and folder and (found := paddlex.characters_in(folder)):
        entries[metadata_keys.CHARACTERS] = found
    if metadata_keys.CHARACTERS in entries:
        paddlex.check_characters(entries[metadata_keys.CHARACTERS], proto.graph)
    if edits != Edits.of():
        entries[metadata_keys.EDITS] = edits.to_json()
    if options.target:
        entries[metadata_keys.TARGET] = options.target.lower()
    if options.fp16:
        entries[metadata_keys.FP16] = "true"
    for key, value in entries.items():
        proto.metadata_props.add(key=key, value=value)
