"""The ProgramDesc protobuf of Paddle 1.x (`__model__`) and 2.x (`.pdmodel`)."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from paddleops.converter.base import limits
from paddleops.converter.base.dtypes import parse_dtype
from paddleops.converter.base.errors import Error, located, printable, require
from paddleops.converter.base.limits import require_at_most
from paddleops.converter.base.unpacked import display_name
from paddleops.converter.formats import program_desc_proto
from paddleops.converter.formats.saved import SavedBlock, SavedOp, SavedProgram
from paddleops.converter.formats.sniffing import EXPORT_ADVICE
from paddleops.converter.formats.training import require_no_optimiser
from paddleops.converter.formats.weight_search import find_weights
from paddleops.converter.formats.weights import Declared
from paddleops.converter.program.ir import Feed, Release, Var
from paddleops.converter.program.releases import release_listing

_DENSE_TENSOR = 7
_SELECTED_ROWS = 8
_TENSOR_ARRAY = 13
# The field that holds an attribute's value, in the order of the codes for its kind.
_ATTRIBUTE_FIELDS = (
    *("int", "float", "text", "ints", "floats", "texts", "bool", "bools", "block", "long"),
    *("blocks", "longs", "doubles", "variable", "variables", "double", "scalar", "scalars"),
)
_SCALAR_FIELDS = {1: "bool", 2: "long", 3: "double"}


def read(content: bytes, path: Path, params: Path | Mapping[str, Any] | None) -> SavedProgram:
    source = display_name(path)
    with located(source):
        message = program_desc_proto.parse("Program", content)
        _require_readable(message)
        main = _Blocks(message, source).read(0)
        _require_inference(main)
        variables = {_text(v.name): v for block in message.blocks[::-1] for v in block.vars}
        # A program that was loaded and saved again may feed a variable twice.
        fed = dict.fromkeys(_by_column(op for op in main.ops if op.type == "feed"))
        feeds = tuple(_feed(name, variables) for name in fed)
        declared = {
            name: Declared(tuple(variable.type.dense.tensor.dims))
            for name, variable in variables.items()
            if variable.persistable and variable.type.kind == _DENSE_TENSOR
        }
    fetch = _by_column(op for op in main.ops if op.type == "fetch")
    needed = _names_read(message) - set(fed)
    declared |= {
        name: Declared((), is_selected_rows=True)
        for name, variable in variables.items()
        if name in needed and variable.persistable and variable.type.kind == _SELECTED_ROWS
    }
    weights, files = find_weights(declared, needed, path, params)
    block = replace(main, ops=[op for op in main.ops if op.type not in ("feed", "fetch")])
    release = _release(message, path)
    types = partial(_declared_type, variables)
    return SavedProgram(
        source, "ProgramDesc", release, feeds, weights, block, fetch, (path, *files), types
    )


class _Blocks:
    def __init__(self, message: Any, source: str) -> None:
        self._blocks = message.blocks
        self._source = source
        self._seen: set[int] = set()

    def read(self, index: int) -> SavedBlock:
        is_new = 0 <= index < len(self._blocks) and index not in self._seen
        require(is_new, f"it is damaged: block {index} is missing, or is used twice")
        self._seen.add(index)
        block = self._blocks[index]
        place = f"{self._source}, block {index}" if index else self._source
        ops = [self._op(op, f"{place}, op {number}") for number, op in enumerate(block.ops)]
        # Wherever a persistable variable is declared, it lives in the outermost scope.
        local = frozenset(_text(v.name) for v in block.vars if not (index and v.persistable))
        arrays = frozenset(_text(v.name) for v in block.vars if v.type.kind == _TENSOR_ARRAY)
        return SavedBlock(ops, local, arrays)

    def _op(self, op: Any, place: str) -> SavedOp:
        # A call stack is most of a program's bytes, and names its author's folders.
        attrs = {_text(a.name): self._attribute(a) for a in op.attrs if a.name != b"op_callstack"}
        # Each block of a list becomes an attribute of its own, as other blocks are.
        for name in [name for name, value in attrs.items() if _is_block_list(value)]:
            attrs |= {f"{name}[{i}]": block for i, block in enumerate(attrs.pop(name))}
        return SavedOp(
            printable(_text(op.type)), _slots(op.inputs), _slots(op.outputs), attrs, place
        )

    def _attribute(self, attribute: Any) -> Any:
        require(
            0 <= attribute.kind < len(_ATTRIBUTE_FIELDS),
            f"the attribute {_text(attribute.name)!r} is of the unknown kind {attribute.kind}",
        )
        field = _ATTRIBUTE_FIELDS[attribute.kind]
        value = getattr(attribute, field)
        if field.endswith("s"):
            return [self._item(field[:-1], item) for item in value]
        return self._item(field, value)

    def _item(self, field: str, value: Any) -> Any:
        match field:
            case "text":
                return _text(value)
            case "variable":
                return Var(_text(value))
            case "block":
                return self.read(value)
            case "scalar" if value.kind in _SCALAR_FIELDS:
                return getattr(value, _SCALAR_FIELDS[value.kind])
            case "scalar":
                return complex(value.complex.real, value.complex.imag)
        return value


def _is_block_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], SavedBlock)


def _text(encoded: bytes) -> str:
    return encoded.decode(errors="backslashreplace")


def _slots(slots: Any) -> dict[str, list[str]]:
    return {_text(slot.name): [_text(name) for name in slot.variables] for slot in slots}


def _names_read(message: Any) -> set[str]:
    ops = [op for block in message.blocks for op in block.ops]
    names = {name for op in ops for slot in op.inputs for name in slot.variables}
    names |= {name for op in ops for a in op.attrs for name in (a.variable, *a.variables)}
    return set(map(_text, names))


def _require_readable(message: Any) -> None:
    require_at_most(len(message.blocks), limits.OPS, "blocks")
    require_at_most(sum(len(block.ops) for block in message.blocks), limits.OPS, "ops")
    require_at_most(sum(len(block.vars) for block in message.blocks), limits.VARIABLES, "variables")
    variables = message.blocks[0].vars
    require(
        not variables or any(variable.HasField("type") for variable in variables),
        "its variables have no types: it is damaged, or has a layout from before Paddle 1.0",
    )


def _require_inference(main: SavedBlock) -> None:
    types = {op.type for op in main.ops}
    require_no_optimiser(types)
    require("fetch" in types, f"it is not an inference model: it has no outputs. {EXPORT_ADVICE}")


def _by_column(ops: Iterable[SavedOp]) -> list[str]:
    """The variables of feed or fetch ops, which a file may store in any order."""
    names: list[str] = []
    for op in sorted(ops, key=_column):
        names += (op.outputs or {}).get("Out", []) if op.type == "feed" else op.inputs.get("X", [])
    return names


def _column(op: SavedOp) -> int:
    column = op.attrs.get("col", 0)
    if not isinstance(column, int):
        raise Error(f"{op.place} ({op.type}): its col is not a number")
    return column


def _feed(name: str, variables: Mapping[str, Any]) -> Feed:
    with located(f"the feed {name!r}"):
        if (feed := _declared_type(variables, name)) is None:
            raise Error("it is not declared as a tensor")
    return feed


def _declared_type(variables: Mapping[str, Any], name: str) -> Feed | None:
    if name not in variables or variables[name].type.kind != _DENSE_TENSOR:
        return None
    dense = variables[name].type.dense
    levels = max(dense.lod_level, 0)
    return Feed.declared(name, parse_dtype(dense.tensor.dtype), dense.tensor.dims, levels)


def _release(message: Any, path: Path) -> Release:
    number = message.version.number
    if number >= 1_000_000:
        return number // 1_000_000, number // 1000 % 1000, number % 1000
    # Development builds, and all before 1.6, write 0. Only 2.x keeps a table of op versions.
    if not message.HasField("op_versions") and path.suffix != ".pdmodel":
        return (1, 5)
    pairs = message.op_versions.pairs
    return release_listing({_text(pair.type): pair.version.number for pair in pairs})
