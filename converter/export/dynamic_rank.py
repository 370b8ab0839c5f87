"""Find the squeezes whose result may have a rank that is known only at run time.

Paddle's squeeze skips an axis whose size is not 1. Most lowerings need their operands' ranks, so
the model can follow that only where every op that the result reaches can take either rank.
"""

from dataclasses import replace

from paddleops.converter.ops import traits_of
from paddleops.converter.program.ir import Op, Program, Var


def hint_free_ranks(program: Program) -> Program:
    weights = {Var(name): weight for name, weight in program.weights.items()}
    need_rank: set[Var] = set()
    ops: list[Op] = []
    for op in reversed(program.ops):
        traits = traits_of(op)
        is_free = traits.takes_any_rank and need_rank.isdisjoint(op.writes)
        if op.type == "matmul":
            # Vectors and transposes need the rank, so only x @ a stored matrix can do without.
            right = weights.get(op.reads[-1]) if op.reads else None
            is_free &= bool(right and len(right.shape) == 2) and not op.kwargs.get("transpose_x")
        if not is_free and not traits.fixes_rank:
            need_rank.update(op.all_reads)
        if op.type == "squeeze":
            op = replace(op, hints={"any_rank": is_free})
        ops.append(op)
    return replace(program, ops=tuple(reversed(ops)))
