"""Carry out of branches and round loops only what the outputs need.

Dynamic-to-static carries every Python variable, and the dead ones often change their type.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

from paddleops.converter.program.ir import Block, Op, Var, walk

_CONTROL = ("if", "while", "select_input", "unassigned")


def pruned(ops: Sequence[Op], outputs: Iterable[Var]) -> tuple[Op, ...]:
    """The ops, which are in SSA form, without dead control flow and whatever reads it."""
    live = sources(ops, outputs)
    kept: list[Op] = []
    gone: set[Var] = set()
    for op in ops:
        if not live.isdisjoint(op.writes):
            kept.append(_trimmed(op, live))
            gone |= set(op.writes) - set(kept[-1].writes)
        elif op.blocks or op.type in _CONTROL or not gone.isdisjoint(op.reads):
            gone.update(op.writes)
        else:
            kept.append(op)
    return tuple(kept)


def sources(ops: Sequence[Op], outputs: Iterable[Var], stops: Container[Op] = ()) -> set[Var]:
    """The outputs and all that they depend on, other than through the ops in `stops`."""
    needs = {var: needed for op in walk(ops) if op not in stops for var, needed in _needs(op)}
    live: set[Var] = set()
    pending = list(outputs)
    while pending:
        if (var := pending.pop()) not in live:
            live.add(var)
            pending += needs.get(var, ())
    return live


def _needs(op: Op) -> Iterator[tuple[Var, list[Var]]]:
    """Each variable that the op defines, with those that its value depends on."""
    if op.type == "if":
        for var, *sides in zip(op.writes, *(block.results for block in op.blocks), strict=True):
            yield var, [*op.reads, *sides]
    elif op.type == "while":
        (body,) = op.blocks
        again, *updates = body.results
        slots = zip(op.writes, body.params, op.kwargs["state"], updates, strict=True)
        for var, param, initial, update in slots:
            yield var, [param]
            yield param, [initial, update, op.kwargs["cond"], again]
    else:
        needed = [*op.reads, *(var for block in op.blocks for var in block.results)]
        yield from ((var, needed) for var in op.writes)


def _trimmed(op: Op, live: set[Var]) -> Op:
    if op.type == "if":
        used = [var in live for var in op.writes]
        blocks = tuple(replace(b, results=tuple(compress(b.results, used))) for b in op.blocks)
        op = replace(op, results=tuple(compress(op.results, used)), blocks=blocks)
    elif op.type == "while":
        (body,) = op.blocks
        used = [param in live for param in body.params]
        params, results = compress(body.params, used), compress(body.results, [True, *used])
        op = replace(
            op,
            kwargs={**op.kwargs, "state": list(compress(op.kwargs["state"], used))},
            results=tuple(compress(op.results, used)),
            blocks=(Block(tuple(params), body.ops, tuple(results)),),
        )
    return replace(op, blocks=tuple(_swept(block, live) for block in op.blocks))


def _swept(block: Block, live: set[Var]) -> Block:
    ops = tuple(_trimmed(op, live) for op in block.ops if not live.isdisjoint(op.writes))
    return replace(block, ops=ops)
