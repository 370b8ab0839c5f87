"""Rules that make a lowered graph faster. None changes a result beyond rounding."""

from collections.abc import Mapping, Sequence
from functools import partial

from paddleops.converter.graph.replay import Rule, Step, replayed
from paddleops.converter.graph.rewrites import (
    after_products,
    before_products,
    casts,
    channel_steps,
    convolved_sizes,
    merged_axes,
    moved_scales,
    repeats,
    reshapes,
    transposes,
)
from paddleops.converter.graph.serialization import Traced, reachable
from paddleops.converter.graph.value import Value

# Each stage is one copy of the graph, and counts readers afresh. In a stage, a node goes to the
# first rule for its type that takes it.
_STAGES = (
    (convolved_sizes, transposes, merged_axes, reshapes, casts),
    (after_products, moved_scales, before_products, channel_steps, repeats),
)


def rewritten(traced: Traced) -> Traced:
    op_types = {node.op_type for node in reachable(traced.outputs.values())}
    if "DequantizeLinear" in op_types:
        return traced  # what stands between its nodes keeps ONNX Runtime's lossy fusions away
    for stage in _STAGES:
        rules: dict[str, list[Rule]] = {}
        for module in stage:
            for op_type in module.OP_TYPES:
                rules.setdefault(op_type, []).append(module.rewrite)
        if op_types & rules.keys():
            traced = replayed(traced, partial(_first_taker, rules))
    return traced


def _first_taker(rules: Mapping[str, Sequence[Rule]], step: Step) -> Sequence[Value | None] | None:
    # A node is named so that it stays: a guard, say, whose name is its message.
    for rule in () if step.node.name else rules.get(step.node.op_type, ()):
        if (results := rule(step)) is not None:
            return results
    return None
