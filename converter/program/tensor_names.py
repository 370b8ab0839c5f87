"""The names that a program's intermediate tensors have in the ONNX file."""

from paddleops.converter.base.names import Namespace
from paddleops.converter.program.ir import Program, Var, lod_name


def paddle_variables(program: Program) -> list[Var]:
    """What the main block writes, without the variables that we add."""
    return [var for op in program.ops for var in op.writes if not var.is_internal]


def labels_of(program: Program) -> dict[Var, str]:
    """Paddle's own names. Where a name is written again, earlier values are `name@1` and so on."""
    ends = [*(feed.name for feed in program.feeds), *(name for name, _ in program.fetches)]
    taken = {*ends, *program.weights}
    taken |= {lod_name(feed.name, k) for feed in program.feeds for k in range(feed.lod_level)}
    written = paddle_variables(program)
    latest = {var.name: var for var in written if var.name not in taken}
    names = Namespace([*taken, *latest])
    return {
        var: var.name if latest.get(var.name) == var else names.fresh(f"{var.name}@{var.version}")
        for var in written
    }
