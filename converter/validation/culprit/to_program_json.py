"""From a canonical op back to entries of `program.json` that may mean the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from paddleops.converter.fluid import spelling_table
from paddleops.converter.formats.program_json import RELEASE
from paddleops.converter.formats.saved import SavedOp
from paddleops.converter.program import binding
from paddleops.converter.program.ir import Op, Var, map_vars, vars_in
from paddleops.converter.program.releases import apply_release
from paddleops.converter.reference import Evaluation
from paddleops.converter.reference.ragged import Ragged

Entry = dict[str, Any]


def entries_for(ops: Sequence[Op], values: Mapping[Var, Any]) -> Iterator[Entry]:
    """Candidates for the ops that one saved op became. Only running one can confirm it."""
    if any(op.blocks for op in ops):
        return
    if saved := ops[0].origin.saved:
        released = {name: value for op in ops for name, value in _release_attributes(op).items()}
        attrs = saved_attributes(saved) | released
        yield _entry(saved.type, saved.inputs, saved.outputs or {}, attrs)
    if len(ops) == 1:
        yield from _respell(ops[0], values)


def saved_attributes(saved: SavedOp) -> dict[str, Any]:
    """The attributes that can change a result, as the file has them."""
    spelling = spelling_table().get(saved.type)
    inert = spelling.inert if spelling else ()
    return {
        name: value.name if isinstance(value, Var) else _plain(value)
        for name, value in saved.attrs.items()
        if name not in inert and (name == "is_test" or not binding.is_inert(name))
    }


def arguments_of(op: Op, values: Mapping[Var, Any]) -> tuple[dict[str, list[str]], dict[str, Any]]:
    """The op's tensors and its attributes, by parameter. A tensor of sizes is an attribute."""
    function = Evaluation.registry.definition_of(op).function
    given = binding.match(function, op.args, dict(op.kwargs), op.origin)
    tensors, attributes = {}, {}
    for name, argument in given.items():
        variables = list(vars_in(argument))
        if variables and binding.takes_tensor(binding.parameters_of(function)[name].annotation):
            tensors[name] = [var.name for var in variables]
        elif variables:
            numbers = list(_flat(map_vars(argument, lambda var: _plain(values.get(var)))))
            attributes[name] = numbers[0] if len(numbers) == 1 else numbers
        elif argument is not None:
            attributes[name] = _plain(argument)
    return tensors, attributes


def _respell(op: Op, values: Mapping[Var, Any]) -> Iterator[Entry]:
    tensors, attributes = arguments_of(op, values)
    for old_type, spelling in spelling_table().items():
        if spelling.canonical == op.type:
            inputs = {spelling.written(name, True): names for name, names in tensors.items()}
            results = zip(spelling.outputs, op.results, strict=False)
            outputs = {slot: [var.name for var in result] for slot, result in results}
            attrs = {spelling.written(name, False): value for name, value in attributes.items()}
            yield _entry(old_type, inputs, outputs, attrs | _release_attributes(op))


def _release_attributes(op: Op) -> dict[str, Any]:
    """What keeps the op's meaning, where program.json's release would give it another."""
    blank = replace(op, kwargs={})
    implied = apply_release(RELEASE, blank).kwargs
    parameters = binding.parameters_of(Evaluation.registry.definition_of(op).function)
    defaults = {name: parameters[name].default for name in apply_release((0, 0), blank).kwargs}
    return {
        name: op.kwargs.get(name, default)
        for name, default in defaults.items()
        if op.kwargs.get(name, default) != implied.get(name, default)
    }


def _entry(
    op_type: str,
    inputs: Mapping[str, Sequence[str]],
    outputs: Mapping[str, Sequence[str]],
    attrs: Mapping[str, Any],
) -> Entry:
    return {
        "type": op_type,
        "inputs": {slot: list(names) for slot, names in inputs.items() if names},
        "outputs": {slot: list(names) for slot, names in outputs.items() if names},
        "attrs": dict(attrs),
    }


def _plain(given: Any) -> Any:
    """Convert a value to one that JSON can hold."""
    if isinstance(given, Ragged):
        return _plain(given.data.tolist())
    if isinstance(given, np.ndarray | np.generic):
        return _plain(given.tolist())
    if isinstance(given, list | tuple):
        return [_plain(item) for item in given]
    return given if isinstance(given, int | float | str | None) else str(given)


def _flat(given: Any) -> Iterator[Any]:
    if isinstance(given, list | tuple):
        for item in given:
            yield from _flat(item)
    else:
        yield given
