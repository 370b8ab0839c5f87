"""Find the squeezes whose result may have a rank that is known only at run time.

Paddle's squeeze skips an axis whose size is not 1. Most lowerings need their operands' ranks, so
the model can follow that only where every op that the result reaches can take either rank, or
stands in a branch: a streaming model squeezes its cache, and reads it only if it is not empty.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from paddleops.converter.normalize.merge_branches import substitute
from paddleops.converter.ops import traits_of
from paddleops.converter.program.ir import Op, Program, Var

Readers = dict[Var, list[Op]]


def hint_free_ranks(program: Program) -> Program:
    weights = {Var(name): weight for name, weight in program.weights.items()}
    need_rank: Readers = defaultdict(list)
    deferred: dict[Var, Op] = {}  # squeezes that are checked only in the branches that read them
    ops: list[Op] = []
    for op in reversed(program.ops):
        traits = traits_of(op)
        is_free = traits.takes_any_rank and need_rank.keys().isdisjoint(op.writes)
        if op.type == "matmul":
            # Vectors and transposes need the rank, so only x @ a stored matrix can do without.
            right = weights.get(op.reads[-1]) if op.reads else None
            is_free &= bool(right and len(right.shape) == 2) and not op.kwargs.get("transpose_x")
        if not is_free and not traits.fixes_rank:
            for var in op.all_reads:
                need_rank[var].append(op)
        if op.type == "squeeze":
            if not is_free and _only_branches_need_rank(op.writes[0], need_rank):
                deferred[op.writes[0]], is_free = op, True
            op = replace(op, hints={"any_rank": is_free})
        ops.append(op)
    return replace(program, ops=tuple(_with_squeezes(op, deferred) for op in reversed(ops)))


def _only_branches_need_rank(var: Var, need_rank: Readers) -> bool:
    others = [op for op in need_rank[var] if not _takes_single_sizes(op, need_rank)]
    return bool(others) and all(op.type == "if" for op in others)


def _takes_single_sizes(op: Op, need_rank: Readers) -> bool:
    """Whether it is a `shape` whose length does not matter, as in `paddle.shape(x)[2]`."""
    if op.type not in ("shape", "shape64"):
        return False
    readers = [reader for var in op.writes for reader in need_rank.get(var, ())]
    return all(reader.type == "slice" and reader.kwargs.get("decrease_axis") for reader in readers)


def _with_squeezes(op: Op, deferred: Mapping[Var, Op]) -> Op:
    """In each side of a branch, a checked squeeze takes the place of a deferred one."""
    if op.type != "if" or not deferred:
        return op
    blocks = []
    for block in op.blocks:
        reads = {*block.results, *(var for inner in block.ops for var in inner.all_reads)}
        own = {v: Var(f"{v.name}#in_branch", v.version, True) for v in deferred if v in reads}
        squeezes = [replace(deferred[var], results=((copy,),)) for var, copy in own.items()]
        block = substitute(block, own)
        blocks.append(replace(block, ops=(*squeezes, *block.ops)))
    return replace(op, blocks=tuple(blocks))
