"""Find where the last digits of a small number, or the sign of a zero, can change a result.

The exact forms cost more nodes, so an op gets one only there.
"""

from collections.abc import Iterable
from dataclasses import replace

from paddleops.converter.normalize.dead_code import sources
from paddleops.converter.ops import traits_of
from paddleops.converter.ops.traits import ExactFor, NearZero
from paddleops.converter.program.ir import Op, Program, Var, map_ops, walk


def hint_exact_forms(program: Program) -> Program:
    ops = list(walk(program.ops))
    outputs = [var for _, var in program.fetches]

    def reaching(targets: Iterable[Var], stops: Iterable[Op]) -> set[Var]:
        return sources(program.ops, targets, set(stops))

    def ops_that(*behaviours: NearZero) -> list[Op]:
        return [op for op in ops if traits_of(op).near_zero in behaviours]

    def operands(readers: list[Op]) -> list[Var]:
        return [var for op in readers for var in op.reads]

    flat = ops_that("flat") + [op for op in ops if traits_of(op).reads_only_shape]
    sensitive = operands(ops_that("reads_sign", "magnifies"))
    magnified = reaching(sensitive, flat + ops_that("sums"))
    signed = reaching(operands(ops_that("reads_sign")), flat + ops_that("sums", "drops_sign"))
    shown = reaching(outputs, [op for op in ops if not _is_copy(op)])
    copies = {var for op in ops if _is_copy(op) for var in op.writes}
    wanted: dict[ExactFor, set[Var]] = {
        "digits": magnified,
        "scores": magnified | reaching(outputs + sensitive, flat + _gates(program)),
        "zero_sign": signed | (shown - copies),
    }

    def hint(op: Op) -> Op:
        purpose = traits_of(op).exact_for
        is_exact = purpose and not wanted[purpose].isdisjoint(op.writes[:1])
        return replace(op, hints={"exact": True}) if is_exact else op

    return replace(program, ops=map_ops(program.ops, hint))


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
        traits = traits_of(op)
        if has_signal and not (traits.gives_probabilities or traits.reads_only_shape):
            signals.update(op.writes, *(block.params for block in op.blocks))
        if has_signal and op.type == "multiply":
            gates.append(op)
    return gates
