"""Find the squeezes whose result may have a rank that is known only at run time.

Paddle's squeeze skips an axis whose size is not 1. Most lowerings need their operands' ranks, so
the model can follow that only where every op that the result reaches can take either rank.
"""

from dataclasses import replace

from paddleops.converter.program.ir import Op, Program, Var

# Their results have a rank that follows their operands'.
TAKE_ANY_RANK = frozenset(
    """abs acos acosh add add_n asin asinh assign atan atan2 atanh bitwise_and bitwise_not
    bitwise_or bitwise_xor cast ceil celu clip copysign cos cosh digamma divide dropout
    elementwise_pow elu equal erf erfinv exp expm1 floor floor_divide fmax fmin gelu greater_equal
    greater_than hardshrink hardsigmoid hardswish hardtanh heaviside isfinite isinf isnan
    leaky_relu lerp less_equal less_than lgamma log log10 log1p log2 log_softmax logical_and
    logical_not logical_or logical_xor logit logsigmoid matmul max maximum mean min minimum mish
    multiply not_equal pow reciprocal relu relu6 remainder round rsqrt scale selu sigmoid sign silu
    sin sinh softmax softplus softshrink softsign sqrt square squeeze stanh subtract sum swish tan
    tanh tanh_shrink thresholded_relu trunc unsqueeze where""".split()
)
# Their results have one rank, whatever that of the operands.
FIX_THE_RANK = frozenset(["numel", "reshape"])


def with_free_ranks(program: Program) -> Program:
    weights = {Var(name): weight for name, weight in program.weights.items()}
    need_rank: set[Var] = set()
    ops: list[Op] = []
    for op in reversed(program.ops):
        is_free = op.type in TAKE_ANY_RANK and need_rank.isdisjoint(op.writes)
        if op.type == "matmul":
            # Its rules for vectors and transposes go by the rank.
            right = weights.get(op.reads[-1]) if op.reads else None
            is_free &= bool(right and len(right.shape) == 2) and not op.kwargs.get("transpose_x")
        if not is_free and op.type not in FIX_THE_RANK:
            need_rank.update(op.all_reads)
        if op.type == "squeeze" and not op.definitions:
            op = replace(op, kwargs={**op.kwargs, "any_rank": is_free})
        ops.append(op)
    return replace(program, ops=tuple(reversed(ops)))
