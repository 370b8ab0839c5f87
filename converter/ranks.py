"""Find the squeezes whose result may have a rank that is known only at run time.

Paddle's squeeze skips an axis whose size is not 1. Most lowerings need their operands' ranks, so
the model can follow that only where the result reaches nothing but outputs and ops that need none.
"""

from dataclasses import replace

from paddleops.converter.program import Op, Program, Var

_NEED_NO_RANK = ("assign", "cast", "relu", "scale", "sigmoid", "softmax", "squeeze", "tanh")


def with_free_ranks(program: Program) -> Program:
    need_rank: set[Var] = set()
    ops: list[Op] = []
    for op in reversed(program.ops):
        is_free = op.type in _NEED_NO_RANK and need_rank.isdisjoint(op.writes)
        need_rank.update(() if is_free else op.all_reads)
        if is_free and op.type == "squeeze":
            op = replace(op, kwargs={**op.kwargs, "any_rank": True})
        ops.append(op)
    return replace(program, ops=tuple(reversed(ops)))
