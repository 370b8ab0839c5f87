"""The general rules that take a saved op to canonical ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from paddleops.converter.base.errors import Error, located, require, suggestion
from paddleops.converter.base.names import Namespace
from paddleops.converter.fluid import special_variables
from paddleops.converter.fluid.absent_gradients import without_absent_gradients
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.early_returns import (
    FIRST_WITH_SEEDS,
    FIRST_WITHOUT_SEEDS,
    without_return_seeds,
)
from paddleops.converter.fluid.selected_rows import look_up_selected_rows
from paddleops.converter.fluid.spelling import Spelling, spelling_table
from paddleops.converter.formats.saved import SavedBlock, SavedOp, SavedProgram
from paddleops.converter.program.ir import Block, Op, Origin, Program, Release, Var
from paddleops.converter.program.releases import earlier_behaviour

# Translates a plugin's op or a kept one, given its translated blocks.
OwnTranslation: TypeAlias = Callable[[SavedOp, tuple[Block, ...]], list[Op]]
OwnOps: TypeAlias = Mapping[str, OwnTranslation]

# Fusions and int8 scales of Paddle's own inference passes, which most ops carry switched off.
_SWITCHED_OFF: dict[str, Any] = {
    "data_format": "AnyLayout",
    "data_layout": "AnyLayout",
    "fuse_activation": "",
    "fuse_activation_alpha": 0,
    "fuse_activation_beta": 0,
    "fuse_activation_scale": 1,
    "fuse_activation_type": "",
    "fuse_alpha": 0,
    "fuse_beta": 0,
    "fuse_brelu": False,
    "fuse_brelu_threshold": 6,
    "fuse_eltwise": False,
    "fuse_relu": False,
    "fuse_relu_before_depthwise_conv": False,
    "fuse_residual_connection": False,
    "fuse_with_relu": False,
    "fused_output_scale": 1,
    "fused_reshape2_shape": [],
    "Scale_in": 1,
    "Scale_in_eltwise": 1,
    "Scale_out": 1,
    "Scale_weights": [1],
    "Scale_x": 1,
    "Scale_y": 1,
}


def translate(saved: SavedProgram, own: OwnOps | None = None) -> Program:
    taken = {*(feed.name for feed in saved.feeds), *saved.weights}
    saved_ops = without_absent_gradients(list(_name_outputs(saved.block.ops, taken)), taken)
    fetch = _unread_results(saved_ops) if saved.fetch is None else saved.fetch
    arrays = special_variables.array_names(replace(saved.block, ops=saved_ops))
    main = replace(saved.block, ops=saved_ops, local_names=arrays)
    if FIRST_WITH_SEEDS <= saved.release < FIRST_WITHOUT_SEEDS:
        main = without_return_seeds(main, saved.declared_type)
    program = Program(
        source=saved.source,
        format=saved.format,
        release=saved.release,
        feeds=saved.feeds,
        weights=saved.weights,
        ops=_translate_block(main, saved.release, arrays, saved.source, own or {}).ops,
        fetches=tuple((name, Var(name)) for name in fetch),
        files=saved.files,
        declared_type=saved.declared_type,
    )
    return look_up_selected_rows(program)


def _translate_block(
    block: SavedBlock, release: Release, arrays: frozenset[str], place: str, own: OwnOps
) -> Block:
    ops = special_variables.array_creations(block, arrays, place)
    for saved in special_variables.with_shared_writes(block.ops):
        ops += _translate(saved, release, arrays, own)
    return Block((), tuple(ops), (), block.local_names)


def _translate(saved: SavedOp, release: Release, arrays: frozenset[str], own: OwnOps) -> list[Op]:
    if special := special_variables.special_form(saved, arrays):
        return [special]
    blocks = tuple(
        _translate_block(value, release, arrays, saved.place, own)
        for value in saved.attrs.values()
        if isinstance(value, SavedBlock)
    )
    if saved.type in own:
        return own[saved.type](saved, blocks)
    spelling = spelling_table().get(saved.type)
    return (
        apply_spelling(spelling, release, saved, blocks)
        if spelling
        else keep_verbatim(saved, blocks)
    )


def apply_spelling(
    spelling: Spelling, release: Release, saved: SavedOp, blocks: tuple[Block, ...]
) -> list[Op]:
    origin = Origin(saved.place, saved.type, spelling.written, saved)
    with located(origin):
        kwargs, results = _arguments(saved, spelling), _results(saved, spelling)
        earlier = earlier_behaviour(release, f"fluid.{saved.type}")
        draft = Draft(spelling.canonical, kwargs, results, origin, earlier, blocks)
        if spelling.rewrite:
            spelling.rewrite(draft)
        if earlier.get("at_least_1d"):
            for position in range(len(spelling.outputs)):
                draft.after("at_least_1d", position)
    return draft.ops()


def keep_verbatim(saved: SavedOp, blocks: tuple[Block, ...]) -> list[Op]:
    """The op as it was saved, under a type that no canonical op has."""
    args = tuple(list(map(Var, names)) for names in saved.inputs.values())
    attrs = {name: v for name, v in saved.attrs.items() if not isinstance(v, SavedBlock)}
    results = tuple(tuple(map(Var, names)) for names in (saved.outputs or {}).values())
    origin = Origin(saved.place, saved.type)
    return [Op(f"fluid.{saved.type}", args, attrs, results, origin, blocks)]


def _arguments(saved: SavedOp, spelling: Spelling) -> dict[str, Any]:
    kwargs = dict(spelling.defaults)
    for name, value in saved.attrs.items():
        if name in spelling.only:
            neutral = spelling.only[name]
            require(value == neutral, f"{name} = {value!r} is not supported, only {neutral!r}")
        elif not (name in spelling.inert or _is_unset(name, value)):
            kwargs[spelling.parameter(name, is_slot=False)] = value
    # A tensor overrides an attribute, and a whole tensor a list of them.
    for slot in sorted(saved.inputs, key=lambda slot: not slot.endswith("List")):
        if saved.inputs[slot] and slot not in spelling.inert:
            kwargs[spelling.parameter(slot, is_slot=True)] = list(map(Var, saved.inputs[slot]))
    return kwargs


def _is_unset(name: str, value: Any) -> bool:
    return isinstance(value, SavedBlock) or (name in _SWITCHED_OFF and value == _SWITCHED_OFF[name])


def _results(saved: SavedOp, spelling: Spelling) -> list[tuple[Var, ...]]:
    written = (saved.outputs or {}).items()
    outputs = {spelling.older_outputs.get(slot, slot): names for slot, names in written}
    others = [slot for slot, names in outputs.items() if names and slot not in spelling.outputs]
    for slot in others:
        if not spelling.is_fused and slot not in spelling.training_outputs:
            known = spelling.outputs
            advice = suggestion(slot, known) or f" It has: {', '.join(known)}."
            raise Error(f"it has no output {slot!r}.{advice}")
    # At inference an op leaves alone the inputs that training would update, such as a running mean.
    inputs = {name for names in saved.inputs.values() for name in names}
    results = [outputs.get(slot, ()) for slot in spelling.outputs]
    withheld = [name for slot in others for name in outputs[slot]]
    results.append([name for name in withheld if name not in inputs])
    return [tuple(map(Var, names)) for names in results]


def _wanted_slots(saved: SavedOp) -> Sequence[str]:
    spelling = spelling_table().get(saved.type)
    return spelling.outputs if spelling else tuple(saved.outputs or ["Out"])


def _name_outputs(ops: Sequence[SavedOp], taken: set[str]) -> Iterator[SavedOp]:
    """Name the results of ops that have no `outputs`: `maxout`, then `maxout_1`, and so on."""
    written = (name for op in ops for names in (op.outputs or {}).values() for name in names)
    names = Namespace([*taken, *written])
    for op in ops:
        if op.outputs is None:
            slots = _wanted_slots(op)
            stems = {
                slot: f"{op.type}_{slot.lower()}" if len(slots) > 1 else op.type for slot in slots
            }
            op = replace(op, outputs={slot: [names.fresh(stem)] for slot, stem in stems.items()})
        yield op


def _unread_results(ops: Sequence[SavedOp]) -> list[str]:
    unread: dict[str, None] = {}
    for op in ops:
        for name in (name for names in op.inputs.values() for name in names):
            unread.pop(name, None)
        for slot in _wanted_slots(op):
            unread.update(dict.fromkeys((op.outputs or {}).get(slot, ())))
    return list(unread)
