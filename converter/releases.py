"""Where Paddle's releases disagree, the difference becomes an explicit attribute."""

from dataclasses import replace
from typing import Any, NamedTuple

from paddleops.converter.program import Op, Release


class _Change(NamedTuple):
    since: Release
    earlier: dict[str, Any]  # the attributes that give the behaviour before that release


_INTERPOLATIONS = [f"{m}_interp" for m in ("nearest", "linear", "bilinear", "trilinear", "bicubic")]
_ASSIGNMENTS = ["set_value", "set_value_with_tensor"]
_CHANGES = {
    **dict.fromkeys(("amax", "amin", "max", "min"), _Change((3, 0), {"keep_nan": False})),
    **dict.fromkeys(("maximum", "minimum"), _Change((3, 1), {"keep_nan": False})),
    **dict.fromkeys(("equal", "equal_all", "not_equal"), _Change((3, 1), {"tolerance": 1e-8})),
    "floor_divide": _Change((2, 6), {"truncate": True}),
    "grid_sample": _Change((3, 2), {"ties": "away"}),
    "hardshrink": _Change((3, 1), {"keep_threshold": False}),
    **dict.fromkeys(_INTERPOLATIONS, _Change((3, 3), {"float32_scale": True})),
    **dict.fromkeys(("pool2d", "pool3d"), _Change((2, 0), {"count_overhang": True})),
    "put_along_axis": _Change((3, 1), {"truncate": True}),
    "remainder": _Change((2, 0), {"truncate": True}),
    "round": _Change((3, 1), {"ties": "away"}),
    **dict.fromkeys(_ASSIGNMENTS, _Change((3, 0), {"through_first": True})),
    "sigmoid_cross_entropy_with_logits": _Change((3, 0), {"weights_tail_only": True}),
    "strided_slice": _Change((3, 0), {"through_first": True}),
    "sum": _Change((2, 3), {"widen": False}),
}


def as_saved_by(release: Release, op: Op) -> Op:
    """The op, and those in its blocks, with the meaning that the release gave them."""
    blocks = tuple(
        replace(block, ops=tuple(as_saved_by(release, inner) for inner in block.ops))
        for block in op.blocks
    )
    change = _CHANGES.get(op.type)
    earlier = change.earlier if change and release < change.since else {}
    return replace(op, kwargs={**earlier, **op.kwargs}, blocks=blocks)
