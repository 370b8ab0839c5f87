"""Write each Scan as a Loop, for runtimes whose Scan cannot read tensors from outside its body."""

from paddleops.converter.base.dtypes import BOOL, INT64
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import constant, op
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import Results, rewrites
from paddleops.converter.graph.value import Dim, Node, Subgraph, Value
from paddleops.converter.toolkit.shapes import cast, minimum
from paddleops.converter.toolkit.sorting import flip_rows


@rewrites(pat.Scan(..., body=var.body, num_scan_inputs=var.count))
def scan_as_loop(node: Node, body: Subgraph, count: int) -> Results:
    """The body stays as it is: the Loop carries the rows too, and each step fetches the next."""
    graph, state, scanned = current(), node.operands[:-count], node.operands[-count:]
    stacked, steps = body.outputs[len(state) :], scanned[0].shape[0]
    backwards = node.attributes.get("scan_input_directions", [0] * count)

    def rows_at(step: Dim) -> list[Value]:
        pairs = zip(scanned, backwards, strict=True)
        return [op.Gather(x, -1 - step if is_reversed else step) for x, is_reversed in pairs]

    with graph.inside(body.scope):
        step, go = graph.input(INT64, []), graph.input(BOOL, [])
        following = rows_at(minimum(step + 1, steps - 1))
    outputs = (*body.outputs[: len(state)], *following, *stacked)
    loop = graph.node(
        "Loop",
        [cast(steps, INT64), constant(True), *state, *rows_at(0)],
        {"body": Subgraph(body.scope, (step, go, *body.inputs), (go, *outputs))},
        output_count=len(outputs),
    )
    results = [Value(loop, index, x.dtype, None) for index, x in enumerate(state)]
    directions = node.attributes.get("scan_output_directions", [0] * len(stacked))
    for index, (row, is_reversed) in enumerate(zip(stacked, directions, strict=True)):
        stack = graph.value(loop, len(state) + count + index, row.dtype, [None] * (1 + row.rank))
        results.append(flip_rows(stack) if is_reversed else stack)
    return results
