"""From a reader's Program to one that depends on neither its release nor reused names."""

from dataclasses import replace

from paddleops.converter.normalize.assertions import keep_assertions
from paddleops.converter.normalize.saved_for_backward import bypass_saved_results
from paddleops.converter.normalize.ssa import to_ssa
from paddleops.converter.program.ir import Program, map_ops
from paddleops.converter.program.releases import apply_release


def normalize(program: Program) -> Program:
    """A reader's program, with nothing left that depends on its release or on reused names."""
    ops = map_ops(program.ops, lambda op: apply_release(program.release, op))
    return bypass_saved_results(to_ssa(keep_assertions(replace(program, ops=ops))))
