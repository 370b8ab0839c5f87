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
    gated_lateral,
    gated_residual,
    hard_swish,
    hoist_scale,
    merge_casts,
    merge_conv_transposes,
    merge_convs,
    merge_reshapes,
    merge_transposes,
    upsampled_conv,
)

MERGE_LAYOUT = Rules.of(
    conv_output_size, merge_transposes, merge_reshapes, merge_casts, hard_swish, gated_residual
)
FOLD_AFFINE = Rules.of(
    fold_output_affine, hoist_scale, fold_input_affine, affine_to_batch_norm, common_subexpressions
)
REGROUP_CONVS = Rules.of(merge_convs, merge_conv_transposes, upsampled_conv, gated_lateral)
