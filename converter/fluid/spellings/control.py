"""Branches, loops and tensor arrays."""

from dataclasses import replace

from paddleops.converter.base.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell
from paddleops.converter.program.ir import Block, Op, Var

_NOTHING = Block((), (), ())


def _block(draft: Draft) -> Block:
    require(len(draft.blocks) == 1, "it needs a sub_block, which only a saved model can hold")
    return draft.blocks[0]


def _one(draft: Draft, parameter: str) -> Var:
    given = draft.kwargs.pop(parameter, [])
    slot = draft.origin.spell(parameter, True)
    require(len(given) == 1, f"the input {slot!r} must be one variable, not {len(given)}")
    return given[0]


def _while(draft: Draft) -> None:
    cond = _one(draft, "cond")
    draft.blocks = (replace(_block(draft), results=(cond,)),)
    draft.kwargs |= {"cond": cond, "state": []}
    draft.results = []


def _conditional_block(draft: Draft) -> None:
    """Unless the condition is a scalar, the block runs if none of its inputs is empty."""
    inputs = draft.kwargs.pop("input", [])
    if draft.kwargs.pop("is_scalar_condition", False):
        draft.kwargs["cond"] = _one(draft, "cond")
    else:
        draft.kwargs["cond"] = draft.before("none_is_empty", x=inputs)
    draft.blocks = (_block(draft), _NOTHING)
    draft.results = []


def _pylayer(draft: Draft) -> None:
    """The first block is the forward one, and assigns the outputs itself."""
    require(draft.blocks, "it needs blocks, which only a saved model can hold")
    draft.blocks = draft.blocks[:1]
    draft.results = []


def _select_output(draft: Draft) -> None:
    """One output is assigned, and the others keep what they held."""
    x, mask = _one(draft, "x"), _one(draft, "mask")
    outputs, otherwise = draft.results[0], _NOTHING
    require(outputs, "it has no outputs")
    for position, out in reversed(list(enumerate(outputs))):
        then = Block((), (Op("assign", (x,), {}, ((out,),), draft.origin),), ())
        draft.blocks = (then, otherwise)
        cond = draft.before("mask_selects", mask=mask, position=position)
        otherwise = Block((), (Op("if", (), {"cond": cond}, (), draft.origin, draft.blocks),), ())
    draft.kwargs["cond"] = cond
    draft.results = []


def _recurrent(draft: Draft) -> None:
    """Inside the block, the name of an input or an output means one step of it."""
    previous, states = (map(Var, draft.kwargs.pop(name, [])) for name in ("ex_states", "states"))
    params, results = (*draft.kwargs.get("inputs", []), *previous), (*states, *draft.results[0])
    block = _block(draft)
    local_names = block.local_names | {var.name for var in results}
    draft.blocks = (Block(params, block.ops, results, local_names),)


spell(
    "while", training_outputs="StepScopes", rename={"Condition": "cond"}, inert="X", rewrite=_while
)
spell(
    "conditional_block conditional_block_infer",
    "if",
    training_outputs="Scope",
    rewrite=_conditional_block,
)
spell("pylayer", training_outputs="Scope", inert="Input", rewrite=_pylayer)
spell("select_input")
spell("select_output", "if", rewrite=_select_output)
spell(
    "recurrent",
    outputs="outputs",
    training_outputs="step_scopes",
    inert="parameters has_states is_train",
    rewrite=_recurrent,
)
spell("rnn_memory_helper", "assign", inert="dtype")

spell("lod_rank_table max_sequence_len lod_tensor_to_array array_to_lod_tensor")
spell("shrink_rnn_memory reorder_lod_tensor_by_rank")
spell("split_lod_tensor", outputs="OutTrue OutFalse")
spell("merge_lod_tensor merge_lod_tensor_infer", "merge_lod_tensor")


def _write_in_place(draft: Draft) -> None:
    draft.kwargs["array"] = list(draft.results[0])


spell("write_to_array", "array_write", rewrite=_write_in_place)
spell("read_from_array", "array_read", rename={"X": "array"}, inert="X_W")
spell("lod_array_length", "array_length")
spell("tensor_array_to_tensor", "array_to_tensor", outputs="Out OutIndex")

spell("assert", outputs="")
