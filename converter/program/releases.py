"""Where Paddle's releases disagree, the difference becomes an explicit attribute.

Each release in the table was found by running the op in the releases on both sides of it.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from paddleops.converter.program.gradients import forward_type
from paddleops.converter.program.ir import Op, Release


class _Change(NamedTuple):
    since: Release  # the first release that behaves as today's
    ops: str  # canonical types, with spaces between
    earlier: dict[str, Any]  # the attributes that give the behaviour before that release
    began: Release = (0, 0)  # the first release that had the earlier behaviour


def _saved(types: str) -> str:
    """Types as a ProgramDesc has them. Their attributes are read by `fluid/`, not by the op."""
    return " ".join(f"fluid.{name}" for name in types.split())


_INTERPOLATIONS = "nearest_interp linear_interp bilinear_interp trilinear_interp bicubic_interp"
_INDEXED = """gather gather_nd index_select take_along_axis scatter scatter_nd_add index_add
    put_along_axis"""
_REDUCTIONS = """reduce_all reduce_amax reduce_amin reduce_any reduce_max reduce_mean reduce_min
    reduce_prod reduce_sum mean logsumexp frobenius_norm dist size trace determinant matmul
    matmul_v2 matrix_rank multi_dot kldiv_loss nll_loss allclose equal_all is_empty accuracy
    mean_iou identity_loss l1_norm"""
# A result with no axis left has the shape [1].
_NO_SCALARS = {"at_least_1d": True}

_CHANGES = [
    # Read in the kernel's source, and not run: at first it hashed only half of an int64 row.
    _Change((1, 6), "hash", {"int32_only": True}),
    _Change((1, 8), "concat", {"merge_lod": False}),
    _Change((1, 8), _saved("sequence_pool"), {"may_have_spare_rows": True}),
    _Change((2, 0), "pool2d pool3d", {"count_overhang": True}),
    _Change((2, 0), "remainder", {"truncate": True}),
    _Change((2, 0), "yolo_box", {"assume_square": True}),
    _Change((2, 0), _saved("leaky_relu"), {"old_formula_until": "2.0"}),
    _Change((2, 0), _saved("generate_proposals"), {"may_be_empty": True}),
    _Change((2, 0, 1), _saved("elu elu_grad_grad"), {"old_formula_until": "2.0.1"}),
    _Change((2, 1, 1), _saved("roi_align"), {"widens_aligned_boxes": True}, began=(2, 1)),
    _Change((2, 2), "strided_slice", {"steps_from_end": True}),
    _Change((2, 2, 2), _saved("mish"), {"old_formula_until": "2.2.2"}),
    # Not run: its first documents have a second norm after a pre-norm, and those of 2.2.2 do not.
    _Change((2, 2, 2), _saved("fused_attention"), {"may_normalise_twice": True}),
    _Change((2, 3), "roi_align", {"nan_if_empty": False}, began=(2, 1)),
    _Change((2, 3), "strided_slice", {"clip_starts": False}, began=(2, 2)),
    _Change((2, 3), "sum", {"widen": False}),
    _Change((2, 3), _saved("reverse"), {"drops_lod": True}),
    _Change((2, 3, 1), "quantize_linear", {"round_type": 1}),
    _Change((2, 3, 1), "strided_slice", {"clip_ends": False}, began=(2, 2)),
    _Change((2, 3, 1), _saved("set_value"), {"negative_ends_are_open": True}, began=(2, 2)),
    _Change((2, 4), "equal equal_all not_equal", {"equal_inf": False}),
    _Change((2, 4), "nms", {"padded": True}),
    _Change((2, 4), _saved("generate_proposals_v2 matrix_nms multiclass_nms3"), {"has_lod": True}),
    _Change((2, 5), "dot", {"keepdim": True}),
    _Change((2, 5), "floor_divide", {"truncate": True}),
    _Change((2, 5), "slogdet", {"always_batched": True}),
    _Change((2, 5), _saved("arg_max arg_min nanmedian p_norm"), {"keeps_flat_axis": True}),
    _Change((2, 5), _saved("conv2d conv3d depthwise_conv2d"), {"takes_bias": True}),
    _Change((2, 5), _saved("p_norm"), _NO_SCALARS, began=(2, 1)),
    _Change((2, 5), _saved(_REDUCTIONS), _NO_SCALARS),
    _Change((2, 6), "amax amin max min", {"allow_empty": True}),
    _Change((2, 6), "masked_select", {"broadcast": False}),
    _Change((2, 6), "set_value set_value_with_tensor", {"skip_empty": True}),
    _Change((2, 6), _saved("exp"), {"keeps_dtype": True}),
    _Change((2, 6), _saved("slice"), _NO_SCALARS),
    _Change((3, 0), "amax amin max min", {"keep_nan": False}),
    _Change((3, 0), _INDEXED, {"negative_indices": False}),
    _Change((3, 0), "lu", {"always_batched": True}),
    _Change((3, 0), "scatter", {"spare_updates": False}),
    _Change((3, 0), "set_value set_value_with_tensor strided_slice", {"through_first": True}),
    _Change((3, 0), "sigmoid_cross_entropy_with_logits", {"weights_tail_only": True}),
    _Change((3, 0), _saved(_INTERPOLATIONS), {"scale_sets_size_only": True}),
    _Change((3, 1), "equal equal_all not_equal", {"tolerance": 1e-8}),
    _Change((3, 1), "lstsq", {"all_residuals": True}),
    _Change((3, 1), "matrix_rank matrix_rank_atol_rtol matrix_rank_tol", {"dtype": "int32"}),
    _Change((3, 1), "maximum minimum", {"keep_nan": False}),
    _Change((3, 1), "max_grad maximum_grad min_grad minimum_grad", {"shares_ties": False}),
    _Change((3, 1), "clip_grad clip_double_grad", {"passes_bounds": False}),
    _Change((3, 1), "gather_grad", {"reads_first_row_only": True}),
    _Change((3, 1), "elementwise_pow_grad", {"guards_zero": False}),
    _Change((3, 1), "round", {"ties": "away"}),
    _Change((3, 1), "trace", {"sorts_axes": True}),
    _Change((3, 1, 1), "hardshrink", {"keep_threshold": False}),
    _Change((3, 2), "grid_sample", {"ties": "away"}),
    _Change((3, 3), "put_along_axis", {"truncate": True}),
    _Change((3, 3), _INTERPOLATIONS, {"float32_scale": True}),
]

# A PIR file names only its format's version, so it is read as the last release to write that.
PIR_RELEASES = {1: (3, 0, 0), 2: (3, 1, 1), 3: (3, 2, 2), 4: (3, 3, 1)}

# A development build writes no version, but lists a version for each op that ever changed.
# These are the first releases to list an op at a version, newest first.
_OP_VERSIONS = [
    ("round", 1, (3, 0)),
    ("set_value", 4, (2, 5)),
    ("lstsq", 1, (2, 4)),
    ("expand_as_v2", 1, (2, 3)),
    ("set_value", 3, (2, 2)),
    ("set_value", 2, (2, 1)),
]


def release_listing(op_versions: dict[str, int]) -> Release:
    """The release that a development build followed, going by its table of op versions."""
    for op_type, version, release in _OP_VERSIONS:
        if op_versions.get(op_type, 0) >= version:
            # Paddle 2.6 added nothing to the table, but dropped this op from it.
            is_2_6 = release == (2, 5) and "elementwise_max" not in op_versions
            return (2, 6) if is_2_6 else release
    return (2, 0)


@lru_cache(maxsize=1024)
def earlier_behaviour(release: Release, op_type: str) -> Mapping[str, Any]:
    """The attributes that give an op the meaning that it had in the release."""
    return {
        name: value
        for change in _CHANGES
        if change.began <= release < change.since and op_type in change.ops.split()
        for name, value in change.earlier.items()
    }


def apply_release(release: Release, op: Op) -> Op:
    """Give a canonical op the meaning that it had in the release. A gradient follows its op."""
    if op.type.startswith("fluid."):
        return op
    forward = earlier_behaviour(release, forward_type(op.type))
    earlier = {**forward, **earlier_behaviour(release, op.type)}
    return replace(op, kwargs={**earlier, **op.kwargs}) if earlier else op
