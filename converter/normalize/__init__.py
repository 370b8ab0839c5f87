"""From a reader's Program to one that depends on neither its release nor reused names."""

from dataclasses import replace

from paddleops.converter.normalize.assertions import with_live_assertions
from paddleops.converter.normalize.dynamic_rank import with_free_ranks
from paddleops.converter.normalize.ssa import to_ssa
from paddleops.converter.program.ir import Program
from paddleops.converter.program.releases import as_saved_by


def normalize(program: Program) -> Program:
    """A reader's program, with nothing left that depends on its release or on reused names."""
    ops = tuple(as_saved_by(program.release, op) for op in program.ops)
    return with_free_ranks(to_ssa(with_live_assertions(replace(program, ops=ops))))
