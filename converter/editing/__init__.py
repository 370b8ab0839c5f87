"""Change a program's inputs and outputs: cut it, then reshape its inputs, then rename."""

from paddleops.converter.editing.cuts import cut
from paddleops.converter.editing.edits import Edits
from paddleops.converter.editing.interface import rename, set_input_shapes
from paddleops.converter.program.ir import Program

__all__ = ["Edits", "apply_edits"]


def apply_edits(program: Program, edits: Edits) -> Program:
    program = cut(program, edits.inputs, edits.outputs, edits.drop_nms)
    return rename(set_input_shapes(program, edits.input_shapes), edits.rename)
