"""The variables of a program's main block, and their types."""

from collections.abc import Sequence
from contextlib import suppress

from paddleops.converter.base.errors import Error
from paddleops.converter.export.build import Inputs
from paddleops.converter.export.dynamic_rank import hint_free_ranks
from paddleops.converter.export.targets import ONNX_RUNTIME
from paddleops.converter.graph.builder import Graph
from paddleops.converter.ops import Lowering
from paddleops.converter.program.ir import Feed, Program, Var, ancestors, dependencies
from paddleops.converter.program.tensor_names import paddle_variables
from paddleops.converter.toolkit import Value


def latest_variables(program: Program) -> dict[str, Var]:
    """A name that is written more than once means its last value."""
    variables = {name: Var(name) for name in program.weights}
    variables |= {feed.name: feed.var for feed in program.feeds}
    return variables | {var.name: var for var in paddle_variables(program)}


def inferred_types(program: Program, wanted: Sequence[Var] = ()) -> dict[Var, Feed]:
    """The type of each tensor that supported ops compute from the feeds, or up to `wanted`."""
    ops = hint_free_ranks(program).ops
    if wanted:
        needed = ancestors(wanted, dependencies(ops))
        ops = tuple(op for op in ops if not needed.isdisjoint(op.writes))
    with Graph(ONNX_RUNTIME).building() as graph:
        lowering = Lowering(Inputs(graph, program).values(program.feeds))
        for op in ops:
            with suppress(Error):
                lowering.run([op])
    types = {
        var: Feed(
            var.name, x.dtype, tuple(d if isinstance(d, int) else -1 for d in x.dims), len(x.lod)
        )
        for var, x in lowering.values.items()
        if isinstance(x, Value) and x.dims is not None
    }
    return types | {feed.var: feed for feed in program.feeds}
