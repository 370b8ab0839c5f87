"""Drop the results of branches, and the state of loops, that no output needs.

Dynamic-to-static carries every Python variable, and the dead ones often change their type.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

from paddleops.converter.program.ir import Block, Op, Var, ancestors, walk


def remove_dead_code(ops: Sequence[Op], outputs: Iterable[Var]) -> tuple[Op, ...]:
    """Remove dead control flow, and whatever reads it, from ops in SSA form."""
    live = sources(ops, outputs)
    kept: list[Op] = []
    gone: set[Var] = set()
    for op in ops:
        if not live.isdisjoint(op.writes):
            kept.append(_trim(op, live))
            gone |= set(op.writes) - set(kept[-1].writes)
        elif _is_control_flow(op) or not gone.isdisjoint(op.reads):
            gone.update(op.writes)
        else:
            kept.append(op)
    return tuple(kept)


def _is_control_flow(op: Op) -> bool:
    return bool(op.blocks) or op.type in ("select_input", "unassigned")


def sources(ops: Sequence[Op], outputs: Iterable[Var], stops: Container[Op] = ()) -> set[Var]:
    """The outputs and all that they depend on, other than through the ops in `stops`."""
    needs = {var: needed for op in walk(ops) if op not in stops for var, needed in _needs(op)}
    return ancestors(outputs, needs)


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


def _trim(op: Op, live: set[Var]) -> Op:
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
    return replace(op, blocks=tuple(_sweep(block, live) for block in op.blocks))


def _sweep(block: Block, live: set[Var]) -> Block:
    ops = tuple(_trim(op, live) for op in block.ops if not live.isdisjoint(op.writes))
    return replace(block, ops=ops)
