"""Faults of OpenVINO 2026 that come from the way it infers shapes: in checks, loops and branches.

They concern pinned nodes and subgraphs, which no pattern matches, so this is a pass of its own.
"""

from collections.abc import Sequence
from dataclasses import replace

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT64
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import constant, emit, op
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import INPUT, Dim, Node, Subgraph, Value
from paddleops.converter.toolkit.shapes import cast, full, numbers_of, reshape, slice_axis

# An empty operand of these, after the first, is a parameter, and is read rightly.
_TAKE_EMPTY_LISTS = ("Reshape", "Expand", "Resize", "Tile")
_NEED_FIXED_SIZES = ("RoiAlign",)


def suit_shape_inference(traced: Traced) -> Traced:
    traced = replay(traced, _Visitor().visit)
    # A body that reads one of the model's outputs gets it for an output of its own.
    main = traced.graph.main
    captured = {x for node in traced.nodes if node.scope is not main for x in node.operands}
    with traced.graph.building():
        outputs = {
            name: _copy_of(x) if x in captured and not x.weight else _loadable(x)
            for name, x in traced.outputs.items()
        }
    return replace(traced, outputs=outputs)


class _Visitor:
    def __init__(self) -> None:
        self._feed: Value | None = None  # any input of the model

    def visit(self, step: Step) -> Results | None:
        node = step.node
        if self._feed is None:
            self._feed = next(filter(_is_feed, node.operands), None)
        if node.op_type in ("Loop", "If"):
            results = self._loop(node) if node.op_type == "Loop" else _branch(step)
            # It may give a result's memory away before the reader runs, unless that is a node
            # whose own shape depends on data.
            pairs = zip(results, step.results, strict=True)
            return [kind and self._with_hidden_sizes(constant(x), kind.dims) for x, kind in pairs]
        if node.name and (check := _strict_check(node)) is not None:
            return [check]
        if node.op_type == "Reshape" and (reshaped := _with_known_sizes(step)) is not None:
            return [reshaped]
        if node.op_type in _NEED_FIXED_SIZES:
            sized = [x if x.weight else _restated(x, x.shape) for x in node.operands]
            return _results(current().copy(node, sized, node.attributes), step)
        count = 1 if node.op_type in _TAKE_EMPTY_LISTS else len(node.inputs)
        data = [None if x is None else _loadable(x) for x in node.inputs[:count]]
        if data == list(node.inputs[:count]):
            return None
        inputs = [*data, *node.inputs[count:]]
        return _results(current().copy(node, inputs, node.attributes), step)

    def _loop(self, node: Node) -> Results:
        """After no step, a Loop stacks a former run's rows. So count the steps, and cut."""
        graph, body = current(), _with_own_outputs(node.attributes["body"])
        pairs = zip(node.inputs[2:], body.inputs[2:], strict=True)
        # It may take a variable's first sizes for lasting ones.
        state = [self._with_hidden_sizes(_loadable(constant(x)), seen.dims) for x, seen in pairs]
        stacks = body.outputs[1 + len(state) :]
        if stacks:
            with graph.inside(body.scope):
                steps = graph.input(INT64, [])
                outputs = (*body.outputs[: 1 + len(state)], steps + 1, *stacks)
            body = Subgraph(body.scope, (*body.inputs, steps), outputs)
        inputs = [*node.inputs[:2], *state, *[constant(0)] * bool(stacks)]
        loop = graph.node("Loop", inputs, {"body": body}, output_count=len(body.outputs) - 1)
        results = [Value(loop, index, x.dtype, None) for index, x in enumerate(state)]
        for index, row in enumerate(stacks, len(state) + 1):
            stack = graph.value(loop, index, row.dtype, [None] * (1 + row.rank))
            results.append(slice_axis(stack, 0, Value(loop, len(state), INT64, ())))
        return results

    def _with_hidden_sizes(self, x: Value, dims: Sequence[Dim | None] | None) -> Value:
        """A copy, of which it can infer only the sizes that are fixed in `dims`."""
        if self._feed is None or dims is None or all(isinstance(dim, int) for dim in dims):
            return x
        graph = current()
        with graph.inside(graph.main):
            first = cast(op.Slice(op.Reshape(self._feed, [-1]), [0], [1]), FLOAT32)
            zero = op.ReduceSum(cast(first < first, INT64), keepdims=0)
        (once,) = emit("Tile", [x, zero + constant([1] * len(dims))], pinned=True)
        return _restated(once, dims)


def _branch(step: Step) -> Results:
    node = step.node
    sides = {key: _with_own_outputs(side) for key, side in node.attributes.items()}
    return _results(current().copy(node, node.inputs, sides), step)


def _restated(x: Value, known: Sequence[Dim | None]) -> Value:
    """x, with its fixed sizes in plain sight. Of a computed shape, it infers no size at all."""
    sizes = [dim if isinstance(dim, int) else 0 for dim in known]
    if any(sizes):
        x = Value(
            current().node("Reshape", [x, constant(sizes)], {}, pinned=True), 0, x.dtype, None
        )
    return current().value(x.node, x.index, x.dtype, [size or None for size in sizes])


def _is_feed(x: Value) -> bool:
    return x.node.op_type == INPUT and x.node.scope is current().main


def _results(node: Node, step: Step) -> Results:
    return [x and Value(node, index, x.dtype, None) for index, x in enumerate(step.results)]


def _loadable(x: Value) -> Value:
    """It reads an empty constant as a single number, so cut one from a constant that is not."""
    if not x.weight or x.weight.size:
        return x
    whole = full([max(size, 1) for size in x.weight.shape], 0, x.dtype)
    return emit("Slice", [whole, [0] * x.rank, x.shape], shapes=[x.shape], pinned=True)[0]


def _with_own_outputs(body: Subgraph) -> Subgraph:
    """It loses an output that a body only hands on from outside."""
    outputs = []
    with current().inside(body.scope):
        for x in map(_loadable, body.outputs):
            is_outer = x.node.scope is not body.scope and not x.weight
            outputs.append(_copy_of(x) if is_outer else x)
    return Subgraph(body.scope, body.inputs, tuple(outputs))


def _copy_of(x: Value) -> Value:
    """It drops an Identity as it reads the file."""
    copy = current().node("Expand", [x, constant([1] * len(x.dims or ()))], {}, pinned=True)
    return Value(copy, 0, x.dtype, x.dims)


def _strict_check(node: Node) -> Value | None:
    """Gather never fails there, and no node checks its operands if its result's shape is known."""
    first = node.operands[0]
    if node.op_type == "Split":
        (length,) = numbers_of(node.operands[1])
        padded = op.Concat(first, [0] * length, axis=0)
        zero = _zero_unless(cast(~op.Equal(first.shape[0], length), INT64), node.name)
        return op.Reshape(op.Slice(padded, [0], [length]), [length]) + zero
    if not first.weight or first.shape != (1,) or first.weight.read().any():
        return None
    if node.op_type == "Reshape":
        return _zero_unless(reshape(node.operands[1], []) - 1, node.name)
    if node.op_type == "Gather" and node.operands[1].dims == ():
        zero = _zero_unless(cast(node.operands[1], INT64), node.name)
        return reshape(cast(zero, first.dtype), [])
    return None


def _zero_unless(count: Value, message: str) -> Value:
    """[0], unless the count differs from 0."""
    # It would work out the bounds of a Cast, and fail on them as it loads. A sum hides them.
    failed = op.ReduceSum(cast(~op.Equal(reshape(count, [1]), 0), INT64), keepdims=1)
    zeros = op.Expand(constant(0), failed + 1, shape=[None])
    square = op.Concat(failed + 1, failed + 1, axis=0)  # it drops a Reshape from vector to vector
    (zeros,) = emit("Reshape", [zeros, square], shapes=[[None, None]], name=message, pinned=True)
    return op.ReduceSum(op.ReduceSum(zeros, [1], keepdims=0), keepdims=1)


def _with_known_sizes(step: Step) -> Value | None:
    """A check hides the sizes of the tensor that waits for it. Its kernels need some of them."""
    node, (result,) = step.node, step.results
    x, sizes = node.operands
    if not node.pinned or result is None or result.dims is None or sizes.weight:
        return None
    if not result.dims:
        return op.Reshape(x, [])
    known: Sequence[Dim | None] = result.dims
    x, sizes = _loadable(x), op.Reshape(sizes, [len(known)])
    fixed = [dim for dim in known if isinstance(dim, int)]
    if len(fixed) < len(known):
        checked = current().copy(node, [x, sizes], node.attributes)
        return _restated(Value(checked, 0, x.dtype, None), known)
    zero, x = op.ReduceSum(sizes - fixed, keepdims=0), reshape(x, fixed)
    return op.Xor(x, cast(zero, BOOL)) if x.dtype == BOOL else x - cast(zero, x.dtype)
