"""Find where the last digits of a small number, or the sign of a zero, can change a result.

The exact forms cost more nodes, so an op gets one only there.
"""

from collections.abc import Iterable
from dataclasses import replace

from paddleops.converter.normalize.dead_code import sources
from paddleops.converter.program.ir import Op, Program, Var, walk


def _types(text: str) -> frozenset[str]:
    return frozenset(text.split())


# 1 / -0.0 and 1 / 0.0 are infinities of opposite signs.
_READ_SIGNS = _types(
    """angle atan2 complex as_complex copysign digamma divide elementwise_pow floor_divide pow
    reciprocal rsqrt"""
)
# These turn a small relative error into a large one, or into another choice.
_MAGNIFY = _READ_SIGNS | _types(
    """argmax argmin argsort bce_loss cross_entropy equal greater_equal greater_than kthvalue
    kldiv_loss less_equal less_than lgamma log log10 log2 log_loss logit matrix_nms median mode
    multiclass_nms3 multinomial nms norm not_equal sign sqrt topk"""
)
# These give the same result for any two numbers near zero.
_ABSORB = _types(
    """batch_norm exp group_norm instance_norm layer_norm log_softmax shape shape64 sigmoid
    softmax"""
)
# These add many terms, among which the small ones are lost.
_MIX = _types("bmm conv2d conv2d_transpose conv3d depthwise_conv2d linear_v2 matmul mul rnn")


def with_exact_forms(program: Program) -> Program:
    ops = list(walk(program.ops))
    outputs = [var for _, var in program.fetches]

    def reaching(targets: Iterable[Var], stops: Iterable[Op]) -> set[Var]:
        return sources(program.ops, targets, set(stops))

    def of_types(types: frozenset[str]) -> list[Op]:
        return [op for op in ops if op.type in types]

    to_magnify = [var for op in of_types(_MAGNIFY) for var in op.reads]
    magnified = reaching(to_magnify, of_types(_ABSORB | _MIX))
    scores = reaching(outputs + to_magnify, of_types(_ABSORB) + _gates(program))
    lose_signs = of_types(_ABSORB | _MIX | {"add", "subtract", "cast"})
    signed = reaching((var for op in of_types(_READ_SIGNS) for var in op.reads), lose_signs)
    shown = reaching(outputs, [op for op in ops if not _is_copy(op)])

    exact = {
        op
        for op in ops
        for var in op.writes[:1]
        if (op.type in ("silu", "swish", "swiglu") and var in magnified)
        or (op.type == "sigmoid" and (var in magnified or var in scores))
        or (op.type == "scale" and (var in signed or (var in shown and not _is_copy(op))))
    }
    return replace(program, ops=tuple(_marked(op, exact) for op in program.ops))


def _is_copy(op: Op) -> bool:
    """Paddle 1.x and 2.x pass each output through a scale by 1."""
    is_neutral = op.kwargs.get("scale") == 1 and not op.kwargs.get("bias")
    return op.type == "assign" or (op.type == "scale" and is_neutral)


def _gates(program: Program) -> list[Op]:
    """The products with a signal: a tensor that is neither a constant nor a probability."""
    signals = {feed.var for feed in program.feeds}
    gates = []
    for op in walk(program.ops):
        has_signal = bool(op.blocks) or not signals.isdisjoint(op.reads)
        if has_signal and op.type not in ("sigmoid", "softmax", "shape", "shape64"):
            signals.update(op.writes, *(block.params for block in op.blocks))
        if has_signal and op.type == "multiply":
            gates.append(op)
    return gates


def _marked(op: Op, exact: set[Op]) -> Op:
    if op in exact and not op.definitions:
        return replace(op, kwargs={**op.kwargs, "exact": True})
    blocks = [replace(b, ops=tuple(_marked(inner, exact) for inner in b.ops)) for b in op.blocks]
    return replace(op, blocks=tuple(blocks)) if blocks else op
