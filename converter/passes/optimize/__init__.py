"""Rules that make a lowered graph faster. None changes a result beyond rounding."""

from collections.abc import Mapping, Sequence
from functools import partial

from paddleops.converter.graph.replay import Rule, Step, replayed
from paddleops.converter.graph.traced import Traced, reachable
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.optimize import (
    affine_to_batch_norm,
    common_subexpressions,
    conv_output_size,
    fold_input_affine,
    fold_output_affine,
    hoist_scale,
    merge_casts,
    merge_reshapes,
    merge_transposes,
    merge_transposes_across_reshape,
)

# Each stage is one copy of the graph, and counts readers afresh. In a stage, a node goes to the
# first rule for its type that takes it.
_STAGES = (
    (
        conv_output_size,
        merge_transposes,
        merge_transposes_across_reshape,
        merge_reshapes,
        merge_casts,
    ),
    (
        fold_output_affine,
        hoist_scale,
        fold_input_affine,
        affine_to_batch_norm,
        common_subexpressions,
    ),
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
