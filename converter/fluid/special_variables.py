"""Variables that are not tensors: tensor arrays, and Python variables that are not yet bound."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from paddleops.converter.formats.saved import SavedBlock, SavedOp
from paddleops.converter.program.ir import Op, Origin, Var

# Dynamic-to-static gives this number to a variable that is first bound in a branch or a loop.
_UNBOUND = 1.77113e27


def array_names(main: SavedBlock) -> frozenset[str]:
    """The variables that are declared as arrays or, in a typed program, used as such."""
    blocks = list(blocks_in(main))
    names = {name for block in blocks for name in block.array_names}
    for op in (op for block in blocks for op in block.ops):
        copies_array = op.type in ("assign", "select_input") and names & {*op.inputs.get("X", ())}
        if copies_array or op.type in ("write_to_array", "lod_tensor_to_array"):
            names.update(_out(op))
    return frozenset(names)


def array_creations(block: SavedBlock, arrays: frozenset[str], place: str) -> list[Op]:
    """An array starts empty each time that the block which declares it runs."""
    used = {name for b in blocks_in(block) for op in b.ops for name in _names_in(op)}
    names = arrays & used & block.local_names
    origin = Origin(place, "create_array")
    return [Op("create_array", (), {}, ((Var(name),),), origin) for name in sorted(names)]


def with_shared_writes(ops: Sequence[SavedOp]) -> Iterator[SavedOp]:
    """`detach()` shares its input's memory, so an assignment to a slice of one changes both."""
    sharing: dict[str, set[str]] = {}
    for op in ops:
        yield op
        if op.type == "set_value" and _out(op) == list(op.inputs.get("Input", ())):
            for name in _out(op):
                for other in sorted(sharing.get(name, set()) - {name}):
                    yield SavedOp("assign", {"X": [name]}, {"Out": [other]}, {}, op.place)
            continue
        for name in _out(op):
            sharing.pop(name, set()).discard(name)
        if op.type == "share_data":
            for source, name in zip(op.inputs.get("X", ()), _out(op), strict=False):
                sharing[name] = sharing.setdefault(source, {source})
                sharing[name].add(name)


def special_form(op: SavedOp, arrays: frozenset[str]) -> Op | None:
    """The canonical op for a tensor's op that here works on something else."""
    origin, results = Origin(op.place, op.type), (tuple(map(Var, _out(op))),)
    numbers = [value for name, value in op.attrs.items() if name.endswith("values")]
    if op.type == "assign_value" and any(map(_is_unbound, numbers)):
        return Op("unassigned", (), {}, results, origin)
    sliced = [Var(name) for names in op.inputs.values() for name in names if name in arrays]
    if op.type == "reverse" and sliced:
        return Op("slice_array", (sliced, -1, -1), {"strides": -1}, results, origin)
    if op.type not in ("slice", "strided_slice") or not sliced:
        return None
    starts, ends, strides = (_bound(op, slot) for slot in ("Starts", "Ends", "Strides"))
    if arrays.isdisjoint(_out(op)):
        return Op("slice_array_dense", (sliced, starts), {}, results, origin)
    return Op("slice_array", (sliced, starts, ends), {"strides": strides}, results, origin)


def as_unbound(op: SavedOp) -> SavedOp:
    """The op that later releases save for a variable that is not yet bound."""
    return SavedOp("assign_value", {}, op.outputs, {"fp32_values": [_UNBOUND]}, op.place)


def _is_unbound(values: Any) -> bool:
    is_one_number = isinstance(values, list) and len(values) == 1 and isinstance(values[0], float)
    return is_one_number and math.isclose(values[0], _UNBOUND, rel_tol=1e-7)


def _bound(op: SavedOp, slot: str) -> Any:
    names = op.inputs.get(f"{slot}Tensor") or op.inputs.get(f"{slot}TensorList")
    return list(map(Var, names)) if names else op.attrs.get(slot.lower())


def _out(op: SavedOp) -> list[str]:
    return list(op.output("Out"))


def _names_in(op: SavedOp) -> list[str]:
    return [name for names in (*op.inputs.values(), *(op.outputs or {}).values()) for name in names]


def blocks_in(block: SavedBlock) -> Iterator[SavedBlock]:
    yield block
    for op in block.ops:
        for value in op.attrs.values():
            if isinstance(value, SavedBlock):
                yield from blocks_in(value)
