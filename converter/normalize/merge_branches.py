"""Join branches on one condition into one `if`.

Paddle 1.x and 2.x save a `cond` as a block for true, a block for false, and a `select_input` for
each result. Apart, each would have to make up values for the path that it does not take.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from paddleops.converter.program.ir import Block, Op, Var, map_vars, vars_in


class _Test(NamedTuple):
    subject: Var
    is_negated: bool = False


def merge_branches(ops: Sequence[Op]) -> tuple[Op, ...]:
    """Move each `if` down into the next one on the same condition. The ops are in SSA form."""
    tests: dict[Var, _Test] = {}
    movable: dict[Var, Op] = {}  # by its subject, an `if` whose results nothing has read yet
    kept: dict[Op, None] = {}

    def test_of(var: Var) -> _Test:
        return tests.get(var, _Test(var))

    for op in ops:
        if op.blocks:
            op = replace(op, blocks=tuple(replace(b, ops=merge_branches(b.ops)) for b in op.blocks))
        if op.type in ("cast", "logical_not") and len(op.reads) == len(op.writes) == 1:
            subject, is_negated = test_of(op.reads[0])
            tests[op.writes[0]] = _Test(subject, is_negated != (op.type == "logical_not"))
        if second := _as_if(op):
            test = test_of(second.kwargs["cond"])
            if first := movable.pop(test.subject, None):
                del kept[first]
                op = _join(first, second, is_opposite=test != test_of(first.kwargs["cond"]))
        if movable:
            read = set(op.all_reads)
            movable = {key: old for key, old in movable.items() if read.isdisjoint(old.writes)}
        if op.type == "if":
            movable[test_of(op.kwargs["cond"]).subject] = op
        kept[op] = None
    return tuple(kept)


def _as_if(op: Op) -> Op | None:
    if op.type != "select_input" or len(op.reads) != 3 or "mask" not in op.kwargs:
        return op if op.type == "if" else None
    if_false, if_true = op.kwargs["x"]
    blocks = (Block((), (), (if_true,)), Block((), (), (if_false,)))
    kwargs = {"cond": next(vars_in(op.kwargs["mask"]))}
    return Op("if", (), kwargs, op.results[:1], op.origin, blocks)


def _join(first: Op, second: Op, *, is_opposite: bool) -> Op:
    blocks = []
    followers = second.blocks[::-1] if is_opposite else second.blocks
    for block, follower in zip(first.blocks, followers, strict=True):
        follower = substitute(follower, dict(zip(first.writes, block.results, strict=True)))
        blocks.append(Block((), block.ops + follower.ops, block.results + follower.results))
    return replace(first, results=first.results + second.results, blocks=tuple(blocks))


def substitute(block: Block, others: Mapping[Var, Var]) -> Block:
    def other(var: Var) -> Var:
        return others.get(var, var)

    ops = tuple(
        replace(
            op,
            args=map_vars(op.args, other),
            kwargs={name: map_vars(value, other) for name, value in op.kwargs.items()},
            blocks=tuple(substitute(inner, others) for inner in op.blocks),
        )
        for op in block.ops
    )
    return replace(block, ops=ops, results=map_vars(block.results, other))
