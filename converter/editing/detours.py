"""Find a cut that leaves a program's unsupported ops out."""

import shlex

from paddleops.converter.base.errors import Error
from paddleops.converter.editing.cuts import cut
from paddleops.converter.editing.edits import Edits
from paddleops.converter.editing.variables import latest_variables
from paddleops.converter.ops import Lowering
from paddleops.converter.program.ir import Program, Var

# More names than this make no model that anyone wants.
_MOST_OUTPUTS = 8


def suggest_cut(saved: Program, edits: Edits) -> str:
    """A sentence with flags that have been tried, or nothing."""

    def avoids_them(outputs: list[str], drop_nms: bool = False) -> bool:
        try:
            return not Lowering.registry.unsupported(cut(saved, edits.inputs, outputs, drop_nms))
        except Error:
            return False

    program = cut(saved, edits.inputs, edits.outputs, edits.drop_nms)
    spoilt = _spoilt_variables(program)
    sound = [name for name, var in program.fetches if var not in spoilt]
    if not edits.outputs and avoids_them([], drop_nms=True):
        return "--drop-nms ends the model before them, at its boxes and scores."
    if sound and avoids_them(sound):
        return f"--outputs {shlex.quote(','.join(sound))} keeps the outputs that do not need them."
    names = _last_sound_variables(program, spoilt)
    if 0 < len(names) <= _MOST_OUTPUTS and avoids_them(names):
        return f"--outputs {shlex.quote(','.join(names))} ends the model before them."
    return ""


def _spoilt_variables(program: Program) -> set[Var]:
    """Those that need an unsupported op."""
    spoilt: set[Var] = set()
    for op in program.ops:
        if not spoilt.isdisjoint(op.all_reads) or Lowering.registry.unsupported_in([op]):
            spoilt.update(op.writes)
    return spoilt


def _last_sound_variables(program: Program, spoilt: set[Var]) -> list[str]:
    """What the rest of the program reads of all that can be computed from the inputs."""
    feeds = {feed.var for feed in program.feeds}
    computed: set[Var] = set()
    names: dict[str, None] = {}
    latest = latest_variables(program)
    for op in program.ops:
        if not spoilt.isdisjoint(op.writes):
            read = (var for var in op.all_reads if var in computed and latest.get(var.name) == var)
            names |= dict.fromkeys(var.name for var in read)
        elif any(var in feeds or var in computed for var in op.all_reads):
            computed.update(op.writes)
    return list(names)
