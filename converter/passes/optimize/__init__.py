"""Rules that make a lowered graph faster. None changes a result beyond rounding.

Each list is one pass, which copies the graph once and counts the readers of each tensor afresh.
"""

from paddleops.converter.graph.rule import Rules
from paddleops.converter.passes.optimize import (
    affine_to_batch_norm,
    common_subexpressions,
    conv_output_size,
    fold_input_affine,
    fold_output_affine,
    hard_swish,
    hoist_scale,
    merge_casts,
    merge_reshapes,
    merge_transposes,
)

MERGE_LAYOUT = Rules.of(conv_output_size, merge_transposes, merge_reshapes, merge_casts, hard_swish)
FOLD_AFFINE = Rules.of(
    fold_output_affine, hoist_scale, fold_input_affine, affine_to_batch_norm, common_subexpressions
)
